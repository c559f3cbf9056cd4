import os

os.environ["TQDM_DISABLE"] = "1"  # whether a progress bar appears depends on the machine's speed

# Several test files run at once, with one thread each: BLAS threads that compete for a core are very slow.
for library in "OPENBLAS", "OMP", "MKL":
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
