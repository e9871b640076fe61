"""What a change to a spec breaks, on which surface, and who gains access."""

from capsmith.diff.review import Finding, Review, review

__all__ = ["Finding", "Review", "review"]
