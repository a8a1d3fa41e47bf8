"""Why a file is refused. Each message is the end of a sentence, which `load_character` begins with the file's name."""


class DamagedError(ValueError):
    pass


class TooLargeError(ValueError):
    pass
