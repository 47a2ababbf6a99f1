"""Prints PyTorch's milliseconds for the cosine top 10 of 10,000 x 1,000,000 x 256, from unit vectors on the GPU.

The argument is float32 or float16. The second is faster, and its distances are right to three digits only.
"""

import statistics
import sys
import time

import torch

K = 10
TOLERANCES = {torch.float32: 1e-5, torch.float16: 1e-3}


def nearest(queries: torch.Tensor, corpus: torch.Tensor, rows: int) -> torch.Tensor:
    return torch.cat([(some @ corpus.T).topk(K).values for some in queries.split(rows)])


def median_ms(queries: torch.Tensor, corpus: torch.Tensor, rows: int) -> float:
    exact = nearest(queries[:8].double(), corpus.double(), 8)
    torch.testing.assert_close(
        nearest(queries, corpus, rows)[:8], exact.to(queries.dtype), rtol=0, atol=TOLERANCES[queries.dtype]
    )
    samples = []
    for _ in range(5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        nearest(queries, corpus, rows)
        torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) * 1000)
    return statistics.median(samples)


def main() -> None:
    torch.manual_seed(1)
    queries, corpus = (
        torch.nn.functional.normalize(torch.rand(rows, 256, device="cuda") * 2 - 1).to(getattr(torch, sys.argv[1]))
        for rows in (10_000, 1_000_000)
    )
    print(min(median_ms(queries, corpus, rows) for rows in (256, 512, 1024, 2000)))


if __name__ == "__main__":
    main()
