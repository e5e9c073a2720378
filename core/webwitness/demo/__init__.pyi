from .runner import run_demo as run_demo
