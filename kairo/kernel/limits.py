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
    __slots__ = ("characters", "indented", "printed", "work")

    def __init__(self) -> None:
        self.characters = MAX_CHARACTERS
        self.printed = 0
        self.work = MAX_WORK
        self.indented: set[tuple[str, str]] = set()  # The partials that have been paid for.

    def write(self, characters: int) -> None:
        self.characters -= characters
        if self.characters < 0:
            raise TooLarge(f"The result would be longer than {MAX_CHARACTERS:,} characters.")

    def print(self, characters: int) -> None:
        """For text that is made now and written later, so that it cannot fill the memory meanwhile."""
        self.printed += characters
        if self.printed > MAX_CHARACTERS:
            self.write(self.printed)

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise TooLarge(f"These values would take more than {MAX_WORK:,} operations.")
