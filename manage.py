#!/usr/bin/env python3
from babysit.cli import main

if __name__ == "__main__":
    main()
