"""Build the heads in assets/heads from MakeHuman's CC0 data. docs/heads.md says what this needs."""

from heads import build
from heads.design import DESIGNS

from lipwright.assets import DEFAULT_HEAD
from lipwright.engine.formats.glb import write_character


def main() -> None:
    for design in DESIGNS:
        write_character(build(design), DEFAULT_HEAD.with_stem(design.name))


if __name__ == "__main__":
    main()
