"""How to turn a page by hand, in one sentence."""

from capsmith.runtime.portable.wire import Paging


def next_page_hint(paging: Paging) -> str:
    source = ".".join(paging.next)
    how = {
        "cursor": f"pass the answer's {source} as {paging.input}",
        "last_item": f"pass the last item's {source} as {paging.input}",
        "offset": f"add the number of items to {paging.input}, which starts at {paging.first}",
        "page": f"add 1 to {paging.input}, which starts at {paging.first}",
        "url": f"pass the query parameters of the URL in the answer's {source}",
        "link": f"pass the query parameters of the next link in the answer's {source}",
    }[paging.by]
    return f"For the next page, {how}."
