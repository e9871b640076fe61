"""One module per surface. Each defines `emit(spec) -> {path: text}`, and is found by being here."""
