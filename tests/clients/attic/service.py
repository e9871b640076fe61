"""A service that uses every option of a route."""

import hashlib
import os

SPEC = """
capsmith: 1
service: {name: attic, version: '1', summary: Keep files., handlers: attic.handlers}
permissions: {store: Store files.}
roles: {keeper: [store]}
types:
  Digest: {fields: {size: integer, sha256: string}}
errors:
  unchanged: {status: 304}
  refused: {status: 409}
capabilities:
  files.put:
    summary: Store a file.
    access: store
    http: PUT /file
    max_body: 16 MiB
    input: {content: {type: file, in: body}, refuse: {type: boolean, default: false, in: query}}
    output: Digest
    errors: [refused]
  files.post:
    summary: Store several.
    access: store
    encoding: multipart
    max_body: 30 mb
    input: {note: optional string, contents: list<file>}
    output: list<Digest>
  files.echo:
    summary: Give it back.
    access: store
    max_body: 16MiB
    input: {content: {type: file, in: body}}
    output: file
  files.usual: {summary: Take little., access: public, input: {content: {type: file, in: body}}}
  files.avatar: {summary: Take less., access: public, max_body: 10, input: {content: {type: file, in: body}}}
  files.text: {summary: Take JSON., access: store, max_body: 12 MiB, input: {text: string}, output: integer}
  files.get:
    summary: Download.
    access: public
    http: GET /file
    input: {name: string}
    output: file
    errors: [unchanged]
  web.link:
    summary: Redirect.
    access: public
    http: GET /link
    status: 302
    output: {fields: {location: {type: string, in: header}}}
    examples: [{output: {location: /caf%C3%A9}}]
  web.poll:
    summary: Give a tagged answer.
    access: public
    effect: read
    input: {held: {type: optional string, in: header, wire: If-None-Match}}
    output:
      fields:
        value: integer
        etag: {type: string, in: header, wire: ETag}
        caching: {type: string, in: header, wire: Cache-Control}
    errors: [unchanged]
    examples: [{input: {If-None-Match: '"v1"'}, error: unchanged}, {output: {value: 1}}]
  web.skip: {summary: Raise 304., access: public, http: GET /skip, output: string, errors: [unchanged]}
  web.list: {summary: List., access: public, http: GET /list, output: page<integer>, page_size: {maximum: 3}}
  web.hook:
    summary: Receive a webhook.
    access: public
    receiver: true
    effect: read
    open: true
    input: {id: integer}
    output: string
    examples: [{input: {id: 1}, output: '{"id":1}'}]
  web.mail:
    {summary: Receive a form., access: public, receiver: true, open: true, encoding: multipart, output: json,
     input: {to: string}}
  web.old:
    summary: Go soon.
    access: public
    deprecated: Use web.list.
    deprecated_on: 2027-01-01
    sunset: 2027-06-30
"""
HANDLERS = {
    "files": """
        import hashlib
        from attic_api.errors import Refused
        from attic_api.models import File

        def digest(file):
            with file.open() as reader:
                return {"size": file.size, "sha256": hashlib.file_digest(reader, "sha256").hexdigest()}

        def files_put(ctx, request):
            if request.refuse:
                raise Refused()
            return digest(request.content)

        def files_post(ctx, request): return [digest(file) for file in request.contents]
        def files_echo(ctx, request): return request.content
        def files_usual(ctx, request): pass
        def files_avatar(ctx, request): pass
        def files_text(ctx, request): return len(request.text)
        def files_get(ctx, request): return File.from_path(request.name)
    """,
    "web": """
        from attic_api.errors import Unchanged

        def web_link(ctx, request): return {"location": "/caf%C3%A9" if ctx.surface != "http" else "/café"}
        def web_poll(ctx, request): return {"value": 1, "etag": '"v1"', "caching": "max-age=5"}
        def web_skip(ctx, request): raise Unchanged()
        def web_list(ctx, request): return {"items": list(range(request.limit)), "next_cursor": None}
        def web_hook(ctx, request): return ctx.raw_body.decode()
        def web_mail(ctx, request): return request.model_extra
        def web_old(ctx, request): pass
    """,
}
LARGE = os.urandom(2**20) * 11 + b"end"
DIGEST = {"size": len(LARGE), "sha256": hashlib.sha256(LARGE).hexdigest()}
TOKEN = "a-long-enough-token"
