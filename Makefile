# PGXS builds and installs the module. CMake builds the core library that it links, and the engine.
PG_CONFIG ?= pg_config
BUILD ?= build/release
# For example: -DMINIMA_CUDA=OFF, or -DMINIMA_CUDA_ARCHS=90. The build folder remembers them.
CMAKE_FLAGS ?=
# Further flags for compiling the module, such as -Werror.
MODULE_CXXFLAGS ?=

EXTENSION = pg_minima pg_minima_proxy pg_minima_vector
MODULE_big = pg_minima
EXTENSION_VERSION = $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" pg_minima.control)
# The scripts of one extension: to install it, and to upgrade from each release that had it.
releases_of = $(filter-out $(EXTENSION_VERSION),$(patsubst upgrades/%/$(1).txt,%,$(wildcard upgrades/*/$(1).txt)))
scripts_of = $(1)--$(EXTENSION_VERSION).sql $(patsubst %,$(1)--%--$(EXTENSION_VERSION).sql,$(call releases_of,$(1)))
DATA_built = $(foreach name,$(EXTENSION),$(call scripts_of,$(name)))
# Each folder is compiled as one file; cmake/unity.cmake says why.
FOLDERS = $(sort $(dir $(wildcard src/pg/*.cpp src/pg/*/*.cpp)))
OBJS = $(patsubst src/%,$(BUILD)/%all.o,$(FOLDERS))
SHLIB_LINK = $(BUILD)/libminima_core.a -lfmt -lhwy -lstdc++
LEFT_OUT_TESTS = $(if $(wildcard $(datadir)/extension/vector.control),,pgvector pgvector_index)
REGRESS = $(filter-out $(LEFT_OUT_TESTS),$(sort $(basename $(notdir $(wildcard sql/*.sql)))))
REGRESS_OPTS = --load-extension=pg_minima
EXTRA_CLEAN = $(BUILD) build/linked-from

override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# The client goes beside psql, but for Debian's folder of one PostgreSQL version, which is not on the PATH.
CLIENT_DIR ?= $(if $(filter /usr/lib/postgresql/%,$(bindir)),/usr/local/bin,$(bindir))

# The module sees the headers of src/core and src/pg and no others; see link_headers in CMakeLists.txt.
# PostgreSQL's are system headers, so that warnings are about our code alone.
MODULE_FLAGS = -std=c++20 -Wall -Wextra -iquote . -I$(BUILD)/include/core -I$(BUILD)/include/pg \
	-isystem $(includedir_server) $(filter-out -I. -I./,$(CPPFLAGS))

# Writes what printf makes of its argument to the target, but only if that changes it.
remember = mkdir -p $(@D) && printf $(1) | cmp -s - $@ || printf $(1) >$@

.PHONY: cmake-build install-programs uninstall-programs name-left-out-tests deb dist module-sources module-flags always

# PGXS marks every target as secondary, so an always-run prerequisite has to be phony.
# MINIMA_BUILT says that CMake's part is up to date. A make with nothing to do then changes no file, so several can run at once.
cmake-build:
ifndef MINIMA_BUILT
	cmake -S . -B $(BUILD) -DMINIMA_SERVER_HEADERS='$(includedir_server)' $(CMAKE_FLAGS)
	+cmake --build $(BUILD) -- --no-print-directory
endif

$(BUILD)/libminima_core.a: cmake-build ;

$(BUILD)/pg/built-for: cmake-build
	@$(call remember,'%s\n' '$(VERSION) $(includedir_server)')

build/linked-from: cmake-build
	@$(call remember,'%s\n' '$(BUILD)')

$(BUILD)/%all.cpp: always
	@$(call remember,'#include "%s"\n' $(sort $(wildcard src/$**.cpp)))

# g++ 12 refuses -fexcess-precision, which a PostgreSQL built with a later compiler passes on.
$(OBJS): %.o: %.cpp $(BUILD)/pg/built-for
	$(CXX) $(filter-out -fexcess-precision=%,$(CXXFLAGS)) -fPIC $(MODULE_FLAGS) $(MODULE_CXXFLAGS) -MMD -MP -c -o $@ $<

-include $(OBJS:.o=.d)

$(shlib): $(BUILD)/libminima_core.a build/linked-from

# These use the functions of the others, and the batch jobs' procedures their records.
LAST_SQL = src/pg/index/classes.sql src/pg/jobs/records.sql src/pg/jobs/procedures.sql
SOURCE_SQL = src/pg/extension.sql $(filter-out $(LAST_SQL),$(sort $(wildcard src/pg/*/*.sql))) $(LAST_SQL)
$(DATA_built): scripts/make_sql.py src/pg/options.sql $(wildcard src/script/*.sql upgrades/*/*.txt)

$(call scripts_of,pg_minima): $(SOURCE_SQL)
	python3 scripts/make_sql.py $@ src/pg/options.sql $(SOURCE_SQL)

$(call scripts_of,pg_minima_proxy): $(wildcard src/proxy/*.sql)
	python3 scripts/make_sql.py $@ src/pg/options.sql $(addprefix src/proxy/,links.sql proxy.sql jobs.sql)

$(call scripts_of,pg_minima_vector): src/vector/vector.sql
	python3 scripts/make_sql.py $@ src/vector/vector.sql

installcheck: name-left-out-tests
name-left-out-tests:
	@for name in $(LEFT_OUT_TESTS); do echo "SKIPPED: the test $$name, since that extension is not installed"; done

# The scripts of 0.1.0 trust the search path, so an installation over that release removes them.
install: install-programs
install-programs: all installdirs
	rm -f $(EXTENSION:%='$(DESTDIR)$(datadir)/extension/%--0.1.0.sql')
	$(INSTALL_PROGRAM) $(BUILD)/minima-engine '$(DESTDIR)$(pkglibdir)/minima-engine'
	[ ! -e $(BUILD)/minima ] || { mkdir -p '$(DESTDIR)$(CLIENT_DIR)' && $(INSTALL_PROGRAM) $(BUILD)/minima '$(DESTDIR)$(CLIENT_DIR)'; }

uninstall: uninstall-programs
uninstall-programs:
	rm -f '$(DESTDIR)$(pkglibdir)/minima-engine' '$(DESTDIR)$(CLIENT_DIR)/minima'

deb: all
	MAKE='$(MAKE)' PG_CONFIG='$(PG_CONFIG)' scripts/make-deb $(EXTENSION_VERSION) $(MAJORVERSION)

# Of the last commit.
dist:
	@mkdir -p build
	git archive --prefix=pg_minima-$(EXTENSION_VERSION)/ --output=build/pg_minima-$(EXTENSION_VERSION).zip HEAD

# For the linter.
module-sources: $(OBJS:.o=.cpp)
	@echo $^

module-flags:
	@echo $(MODULE_FLAGS)
