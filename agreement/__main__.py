"""`python -m agreement` is the `agreement` command."""

from agreement.cli import main

main()
