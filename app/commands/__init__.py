"""A module for each command in `cli.COMMANDS`, with `add_arguments(parser)` and `run(arguments) -> exit status`."""
