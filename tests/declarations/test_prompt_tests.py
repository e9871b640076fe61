"""`tests:` in a prompt's file."""

from kairo.declarations import check_declarations, read_declarations

GREETING = """
key: greeting
placeholders: {name: {required: true}}
context_kind: kairo.tenant_context
messages:
  - {role: system, template: 'You answer for {{tenant_name}}.'}
  - {role: user, template: 'Hello, {{name}}! 1.10'}
"""


def test_tests_pass_and_make_no_version(share):
    share.write("prompts/greeting.yaml", GREETING)
    untested = share.file("greeting").content_hash
    tests = """
tests:
  - values: &ada {name: Ada, tenant_name: Acme}
    contains: [Ada, 'Hello, ', 1.10]
    not_contains: ['{{', ' Hello']
    equals: |
      You answer for Acme.

      Hello, Ada! 1.10
  - values: *ada
    equals: [{role: system, content: You answer for Acme.}, {role: user, content: 'Hello, Ada! 1.10'}]
  - {values: {tenant_name: Acme}, error: placeholder_validation_failed}
  - {values: {name: 3}, error: name must be of type string}
  - {error: true}
"""
    share.assert_marked("prompts/greeting.yaml", GREETING + tests)
    assert check_declarations().tests == 5
    assert share.file("greeting").content_hash == untested


def test_each_failure_has_its_line_and_stops_no_sync(share):
    tests = """
tests:
  - values: &ada {name: Ada, tenant_name: Acme}
    contains:
      - Ada
      - Bob  #! test-failed
    not_contains: Acme  #! test-failed
    equals: Hello  #! test-failed
  - {values: {name: Ada}}  #! test-failed
  - {values: *ada, error: true}  #! test-failed
  - {error: render_too_large}  #! test-failed
  - {values: *ada, equals: []}  #! test-failed
  - {values: *ada, contain: Ada}  #! unknown-key
  - {values: *ada, contains: }  #! missing-key
  - {error: true, contains: Ada}  #! contradiction
  - {values: {name: Ada, tenant_name: Acme, nmae: x}}  #! ignored-value
  - just text  #! wrong-type
"""
    share.assert_marked("prompts/greeting.yaml", GREETING + tests)
    assert 'test 1 does not find "Bob" in "You answer' in share.diagnostics()[0].message
    assert [file.key for file in read_declarations().prompts] == ["greeting"]


def test_a_pipeline_is_tested_up_to_its_next_call_or_to_its_end(share):
    pipeline = """
    key: p
    execution_mode: pipeline
    placeholders: {text: {required: true}}
    steps:
      - {key: ask, type: llm_call, template: 'Rate {{text}}'}
      - {key: check, type: validation, schema: {type: integer}}
    tests:
      - {values: {text: tea}, equals: Rate tea}
      - {values: {text: tea}, answers: {ask: '4'}, equals: 4}
      - {values: {text: tea}, answers: {ask: lovely}, error: step_failed}
      - {values: {text: tea}, answers: {ask: '4'}, equals: 5}  #! test-failed
    """
    share.assert_marked("prompts/p.yaml", pipeline)
