import os

# On a slow machine a progress bar would appear, and nbval would count it as an output.
os.environ["TQDM_DISABLE"] = "1"
