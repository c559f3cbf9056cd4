import os

os.environ["TQDM_DISABLE"] = "1"  # whether a progress bar appears depends on the machine's speed
