# What every sender must put on the wire, and make of an answer. Each case calls a capability of wire_spec.yaml.
#
#   call, input, token   the call. A file is {name, media_type, data}, with its data in base64.
#   sends                the request: its `line`, some `headers` (null for one that is absent), and its `body` or `parts`
#   refused              words of the error, where nothing may be sent
#   answer               the response's `status`, `headers` and `body`. Without it, 204.
#   output, or error     what the caller gets: a value, a stream's items, or an error's code

# Paths, queries and headers

a path's value is escaped, and no default is sent:
  call: wire.patch
  input: {id: "a/b?#é (1)*", settings: {size: 1}}
  sends:
    line: PATCH /things/a%2Fb%3F%23%C3%A9%20%281%29%2A
    headers: {content-type: application/merge-patch+json}
    body: '{"settings":{"size":1}}'
a path's value cannot lead to another route:
  call: wire.patch
  input: {id: '..'}
  refused: cannot be empty, '.' or '..'
a call without a body has no content type:
  call: wire.search
  sends: {line: 'GET /things?beta=true', headers: {content-type: null, x-api-key: null}, body: ''}
lists repeat their key, or are joined by commas:
  call: wire.search
  input: {'page[size]': 5, states: [a b, c+d], ids: ['1', '2'], X-Languages: [de, fr]}
  sends:
    line: GET /things?beta=true&page%5Bsize%5D=5&states=a%20b&states=c%2Bd&ids=1,2
    headers: {x-languages: 'de,fr'}
an empty list is no key, but an empty header:
  call: wire.search
  input: {ids: [], X-Languages: []}
  sends: {line: 'GET /things?beta=true', headers: {x-languages: ''}}
an empty list that would read as the default:
  call: wire.search
  input: {states: []}
  refused: would read as the default
a comma in a joined list:
  call: wire.search
  input: {ids: ['a,b']}
  refused: joined by commas
a given idempotency key is not replaced:
  call: wire.once
  input: {Idempotency-Key: mine}
  sends: {line: POST /once, headers: {idempotency-key: mine}}
a line break in a header:
  call: wire.search
  input: {X-Languages: ["a\nb"]}
  refused: only printable ASCII
a record in brackets:
  call: wire.search
  input: {filter: {colour: a&b, size: 1}}
  sends: {line: 'GET /things?beta=true&filter%5Bcolour%5D=a%26b&filter%5Bsize%5D=1'}
a flat map:
  call: wire.search
  input: {others: {a: x, b: [y, z]}}
  sends: {line: 'GET /things?beta=true&a=x&b=y&b=z'}
an open input's other keys go in the query:
  call: wire.open
  input: {q: a, more: [1, true]}
  sends: {line: 'GET /open?q=a&more=1&more=true'}
a whole number has no fraction anywhere:
  call: wire.measure
  input: {id: 42.0, scale: [1, 2.0, 2.5], X-Weight: -3.0, readings: {a: [4, 5.0, 5.5, '6.0']}}
  sends:
    line: POST /measures/42?scale=1&scale=2&scale=2.5
    headers: {x-weight: '-3'}
    body: '{"readings":{"a":[4,5,5.5,"6.0"]}}'
the token goes in the spec's header:
  call: wire.search
  token: secret
  sends: {headers: {x-api-key: secret, authorization: null}}

# Bodies

null is sent, and a large integer keeps its digits:
  call: wire.patch
  input: {id: a, note: null, count: 9007199254740993}
  sends: {body: '{"note":null,"count":9007199254740993}'}
a body with no member is an empty object:
  call: wire.patch
  input: {id: a}
  sends: {body: '{}'}
a file inside JSON is a record:
  call: wire.patch
  input: {id: a, picture: &picture {name: a.png, media_type: image/png, data: aGk=}}
  sends: {body: '{"picture":{"name":"a.png","media_type":"image/png","data":"aGk="}}'}
a field as the whole body:
  call: wire.replace
  input: {names: [é]}
  sends: {headers: {content-type: application/json}, body: '["é"]'}
a whole body that is left out:
  call: wire.replace
  sends: {headers: {content-type: null}, body: ''}
an open input's other key beside a whole body:
  call: wire.replace
  input: {names: [], more: 1}
  refused: Unknown field
a form:
  call: wire.form
  input: {To: +1 2~*, extra: '5', ids: [1, 2], amount: 7.0, settings: {size: 3}}
  sends:
    headers: {content-type: application/x-www-form-urlencoded}
    body: To=%2B1+2~%2A&extra=%225%22&ids=1%2C2&amount=7&settings%5Bsize%5D=3
parts keep line feeds, and a record part is JSON:
  call: wire.attach
  input: {title: "a\nb", settings: {size: 1}, rows: [{}, {size: 2}], files: [*picture]}
  sends:
    parts:
      - {name: title, text: "a\nb"}
      - {name: settings, type: application/json, text: '{"size":1}'}
      - {name: rows, type: application/json, text: '{}'}
      - {name: rows, type: application/json, text: '{"size":2}'}
      - {name: files, filename: a.png, type: image/png, text: hi}
a record part that is null:
  call: wire.attach
  input: {settings: null}
  sends: {parts: [{name: settings, type: application/json, text: 'null'}]}
a file as the whole body:
  call: wire.upload
  input: {content: {name: é (1).gif, media_type: image/gif, data: aGk=}}
  sends:
    headers: {content-type: image/png, content-disposition: "attachment; filename*=UTF-8''%C3%A9%20%281%29.gif"}
    body: hi
a file of no known type goes as the declared one:
  call: wire.upload
  input: {content: {name: a b, data: aGk=}}
  sends: {headers: {content-type: image/png, content-disposition: 'attachment; filename="a b"'}}

# Answers

JSON after a byte order mark:
  call: wire.text
  answer: {body: "\uFEFF\"é\""}
  sends: {headers: {accept: 'application/json, application/problem+json;q=0.9, */*;q=0.1'}}
  output: é
an output in the headers and the body:
  call: wire.count
  answer: {headers: {x-total: '9007199254740993', x-tag: '12', x-warnings: 'old, slow'}, body: '["a"]'}
  output: {found: [a], X-Total: 9007199254740993, X-Tag: '12', X-Warnings: [old, slow]}
an output whose body is absent:
  call: wire.count
  answer: {headers: {x-total: '0'}}
  output: {X-Total: 0}
a file with its name:
  call: wire.download
  answer: {headers: {content-type: image/png, content-disposition: "attachment; filename*=UTF-8''%C3%A9.png"}, body: hi}
  output: {name: é.png, media_type: image/png, data: aGk=}
a file's name cannot lead to another folder:
  call: wire.download
  answer: {headers: {content-type: image/png, content-disposition: "attachment; filename*=UTF-8''..%2F..%5Ca.png"}, body: hi}
  output: {name: a.png, media_type: image/png, data: aGk=}
a redirect as our server gives it to a browser:
  call: wire.shorten
  answer: {headers: {location: /elsewhere}}
  output: {location: /elsewhere}
a declared 304:
  call: wire.poll
  answer: {status: 304, headers: {etag: '"1"'}}
  error: unchanged
a declared error:
  call: wire.text
  answer: {status: 409, headers: {content-type: application/problem+json}, body: '{"code": "too_hot", "degrees": 3}'}
  error: too_hot
another API's own error:
  call: wire.text
  answer: {status: 418, body: '{"code": "too_hot"}'}
  error: unexpected_response
a sign-in page with status 200:
  call: wire.text
  answer: {headers: {content-type: text/html}, body: <html>Sign in</html>}
  error: unexpected_response

# Streams

events as other servers write them:
  call: wire.events
  answer:
    headers: &events {content-type: text/event-stream; charset=utf-8}
    body: "\uFEFFdata:1\r\n\r\n: hello\n\nevent: tick\nid: 4\ndata: 2\r\rdata:\n\ndata: a\ndata: b\n\ndata: [DONE]\n\n"
  sends: {headers: {accept: 'text/event-stream, application/problem+json;q=0.9, */*;q=0.1'}}
  output: [1, 2, "a\nb"]
a last event without its blank line:
  call: wire.events
  answer: {headers: *events, body: "data: 1\n\ndata: 2"}
  output: [1, 2]
an error event:
  call: wire.events
  answer: {headers: *events, body: "data: 1\n\nevent: error\ndata: {\"code\": \"internal\", \"status\": 500}\n\n"}
  error: internal
lines, with a blank one and no final break:
  call: wire.lines
  answer: {headers: &lines {content-type: application/x-ndjson}, body: "{\"a\": \"\u2028\"}\r\n\n2"}
  output: [{a: "\u2028"}, 2]
one document over many lines:
  call: wire.lines
  answer: {body: "{\n \"a\": 1\n}"}
  output: [{a: 1}]
a problem among the lines:
  call: wire.lines
  answer: {headers: *lines, body: "1\n{\"$problem\":{\"code\": \"internal\", \"status\": 500}}\n"}
  error: internal
a named event that is no item is passed over:
  call: wire.deltas
  answer:
    headers: *events
    body: "event: ping\ndata: {}\n\nevent: part\ndata: {\"delta\": \"a\"}\n\nevent: done\ndata: bye\n\ndata: {\"delta\": \"b\"}\n\n"
  output: [{delta: a}, {delta: b}]
a keep-alive event is no item, even where anything could be:
  call: wire.events
  answer: {headers: *events, body: "event: ping\ndata: {}\n\ndata: 1\n\n"}
  output: [1]

# Media types

an object is a merge patch:
  call: wire.amend
  input: {change: {a: null}}
  sends: {headers: {content-type: application/merge-patch+json}, body: '{"a":null}'}
a list is a JSON Patch:
  call: wire.amend
  input: {change: [{op: remove, path: /a}]}
  sends: {headers: {content-type: application/json-patch+json}, body: '[{"op":"remove","path":"/a"}]'}
a file goes with the declared type, whatever its own:
  call: wire.picture
  input: {content: {name: a.txt, media_type: text/plain, data: aGk=}}
  sends: {headers: {content-type: application/pdf}, body: hi}
a file keeps its type if that is declared too:
  call: wire.picture
  input: {content: {name: a.gif, media_type: image/gif, data: aGk=}}
  sends: {headers: {content-type: image/gif}}
text goes as it is:
  call: wire.note
  input: {text: "# \"é\"\r\n"}
  sends: {headers: {content-type: text/markdown}, body: "# \"é\"\r\n"}
JSON is preferred, and only what is declared is accepted:
  call: wire.report
  answer: {body: '{"colour": "blue"}'}
  sends: {headers: {accept: 'application/json, text/csv;q=0.9, image/*;q=0.9'}}
  output: {colour: blue}
declared text is text:
  call: wire.report
  answer: {headers: {content-type: Text/CSV; charset=iso-8859-1}, body: "1,é\n"}
  output: "1,Ã©\n"
any other declared type is a file:
  call: wire.report
  answer: {headers: {content-type: image/png, content-disposition: 'attachment; filename="a.png"'}, body: hi}
  output: {name: a.png, media_type: image/png, data: aGk=}
a type that is not declared is no success:
  call: wire.report
  answer: {headers: {content-type: text/html}, body: <html>Sign in</html>}
  error: unexpected_response
text that looks like JSON stays text:
  call: wire.log
  answer: {headers: {content-type: text/plain, x-tag: t}, body: '"12"'}
  sends: {headers: {accept: text/plain}}
  output: {text: '"12"', X-Tag: t}
empty text:
  call: wire.log
  answer: {headers: {content-type: text/plain}}
  output: {text: ''}

# Values that span segments, and lists in a path

a value keeps the slashes of its pattern:
  call: wire.box
  input: {name: 'shelves/a b/boxes/?'}
  sends: {line: 'GET /v1/shelves/a%20b/boxes/%3F:open'}
a value that breaks its pattern would reach another route:
  call: wire.box
  input: {name: shelves/1}
  refused: should have the form shelves/*/boxes/*
any segments:
  call: wire.blob
  input: {key: a/b%2F/c..d/}
  sends: {line: GET /blobs/a/b%252F/c..d/}
no segment may lead upwards:
  call: wire.blob
  input: {key: a/../../admin}
  refused: cannot be empty, '.' or '..'
a list in a path is joined by commas:
  call: wire.several
  input: {ids: [a, 'b,c', d/e]}
  sends: {line: 'GET /several/a,b%2Cc,d%2Fe'}
an empty list in a path:
  call: wire.several
  input: {ids: []}
  refused: cannot be empty
