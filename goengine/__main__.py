"""`python -m goengine`."""

from goengine.cli.main import main

if __name__ == "__main__":
    main(prog_name="goengine")
