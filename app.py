"""The Space's entry, and the same as `kolisten serve`."""

import sys

from kolisten.cli import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])
