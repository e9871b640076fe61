"""What one render, run or check may cost."""

MAX_CHARACTERS = 32_000_000
MAX_WORK = 2_000_000
MAX_NESTING = 50
MAX_TEMPLATE_CHARACTERS = 1_000_000
MAX_TAGS = 10_000
MAX_PROBLEMS = 50


class TooLarge(Exception):
    """The values take a prompt past a limit."""


class Budget:
    __slots__ = ("characters", "indented", "work")

    def __init__(self) -> None:
        self.characters = MAX_CHARACTERS
        self.work = MAX_WORK
        self.indented: set[tuple[str, str]] = set()  # The partials that have been paid for.

    def write(self, characters: int) -> None:
        self.characters -= characters
        if self.characters < 0:
            raise TooLarge(f"The result would be longer than {MAX_CHARACTERS:,} characters.")

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge(f"These values would take more than {MAX_WORK:,} operations.")
