"""Each line with a mistake is marked with the code that it must get."""

from datetime import date

import pytest

from capsmith.source.diagnostics import InvalidSource
from kairo.declarations import check_declarations, read_declarations


def test_models(share):
    share.assert_marked(
        "models.yaml",
        """
        version: 2  #! unknown-version
        vendors:
          - {id: acme, inference: remote}
          - {id: acme, inference: cloud}  #! duplicate-vendor #! unknown-word
          - acme  #! wrong-type
        models:
          - id: a  #! missing-source
            vendor: amce  #! undeclared-vendor
            capabilities: [text, vison]  #! unknown-word
            context_window: 200k  #! wrong-type
            max_output: 8.192  #! wrong-type
            retires_on: 01/02/2027  #! wrong-type
            price: 3  #! unknown-key
          - id: a  #! duplicate-id
            vendor: acme
            capabilities: [text]
            context_window: 10
            max_input: 11  #! contradiction
            source: {reference: r, checked: 2027-02-30}  #! wrong-type
          - {id: b, vendor: acme, aliases: [a], source: text}  #! missing-key #! duplicate-alias #! wrong-type
        """,
    )


def test_features(share):
    share.assert_marked(
        "features.yaml",
        """
        features:
          - {key: a, module: m, name: A}
          - {key: a, module: m, name: A}  #! duplicate-key
          - {key: b c, module: m, name: B, enabled: maybe}  #! bad-name #! wrong-type
          - {key: d, name: [D]}  #! missing-key #! wrong-type
        """,
    )


def test_settings_and_no_secret_is_repeated(share):
    share.assert_marked(
        "config.yaml",
        """
        settings:
          - {key: a, value: null}
          - {key: b}  #! missing-key
          - {key: c, value: SECRET, is_secret: true}  #! bad-value
          - {key: d, value: {ref: env, name: sk-SECRET}, is_secret: true}  #! bad-value
          - {key: e, value: {ref: env, name: E_KEY}, is_secret: true}
          - {key: f, value: .nan, scope: tenant}  #! wrong-type
          - {key: f, value: 1, scope: tenant}  #! duplicate-key
          - {key: f, value: 1, scope: global, tenant: acme}  #! contradiction
          - {key: f, value: 1, tenant: Acme Ltd}  #! bad-name
          - {key: e, value: SECRET, tenant: acme}  #! bad-value
          - {key: features.registry_sync_enabled, value: no, scope: tenant}  #! contradiction
          - {key: features.shop.enabled, value: maybe}  #! unknown-feature #! wrong-type
          - {key: prompt.default_execution_mode, value: batch}  #! bad-value
        """,
    )
    assert "SECRET" not in str(share.diagnostics())
    for value in ("*SECRET", "!SECRET x", '"SECRET'):
        share.write("config.yaml", f"settings:\n- key: a\n  value: {value}")
        assert share.diagnostics()
        assert "SECRET" not in str(share.diagnostics())
    for pair in ("value:SECRET", "value:\xa0SECRET", "value=SECRET", "value SECRET"):
        share.write("config.yaml", f"settings:\n- {{key: a, is_secret: true, {pair}}}")
        assert "no key 'value" in str(share.diagnostics())
        assert "SECRET" not in str(share.diagnostics())


def test_placeholders(share):
    share.assert_marked(
        "placeholders.yaml",
        """
        placeholders:
          - {key: a, context_kind: [one, two]}
          - {key: a, context_kind: two}  #! duplicate-key
          - {key: b.c, context_kind: one, type: int}  #! bad-name #! unknown-word
          - {key: d, context_kind: one, type: number, default: x}  #! wrong-type
        """,
    )


PROMPTS = {
    "keys": """
        key: p
        context_kind: kairo.tennant_context  #! unknown-context-kind
        model_policy_key: cheap  #! unknown-policy
        placeholders:
          a: string  #! wrong-type
          b: {required: true, default: x}  #! contradiction
        body: text
        messages:
          - {role: robot, content: Hi}  #! contradiction #! missing-key #! unknown-word #! unknown-key
    """,
    "a block": """
        key: p
        body: |  # {{ in a comment
          {"a": 1} {{a}}

          {{#if a}}  #! foreign-syntax
          {{/if}}
          {% for x in y %}  #! foreign-syntax
    """,
    "folded text": """
        key: p
        placeholders: {a: {}, b: {}}
        body: >-
          {{a}} one
          two {{c}}  #! unknown-placeholder
          three {b}  #! foreign-syntax
          {{> nowhere}}  #! unknown-partial
    """,
    "an unquoted tag": "key: p\nbody: {{a}}  #! yaml",
    "a cycle of one": "key: p\nbody: '{{> p}}'  #! cycle",
    "no text": "key: p  #! missing-key",
    "a context's value": """
        key: p
        context_kind: kairo.tenant_context
        placeholders: {tenant_id: {}}  #! duplicate-key
        execution_mode: pipeline
        steps:
          - {key: a, type: resolver, output_mapping: {tenant_name: result}}  #! bad-name
    """,
    "schemas": """
        key: p
        body: text
        input_schema:
          properties:
            a: {type: text}  #! bad-schema
        output_schema:
          requried: [a]  #! unknown-keyword
          properties:
            a: {$ref: "https://example.com/a.json"}  #! bad-schema
            b: {$ref: "#/$defs/none"}  #! bad-schema
            c: {pattern: "("}  #! bad-schema
            d: {$ref: "#"}
    """,
    "an endless schema": "key: p\nbody: x\noutput_schema: {anyOf: [{$ref: '#'}]}  #! bad-schema",
    "steps": """
        key: p
        execution_mode: pipeline
        steps:
          - {key: a, type: template}  #! missing-key
          - {key: a, type: http}  #! duplicate-key #! unknown-word
          - {key: b, type: resolver, next: a}  #! needs-workflow
          - {key: c, type: template, template: "{{steps.d}}"}  #! unknown-step
          - {key: d, type: resolver, input_mapping: {x: steps.nowhere}}  #! unknown-step
          - {key: e, type: resolver, input_mapping: {x: nothing}}  #! unknown-value
          - {key: f, type: resolver, input_mapping: {x: "len(previous)"}}  #! bad-path
          - {key: g, type: resolver, output_mapping: {x: topic}}  #! bad-path
          - {key: h, type: resolver, when: "x == 1"}  #! bad-condition #! wrong-type
          - {key: i, type: resolver, when: {path: previous, above: x}}  #! wrong-type
          - {key: j, type: validation}  #! missing-key
          - {key: k, type: postprocess, operations: [eval]}  #! unknown-word
    """,
    "a workflow's cycle": """
        key: p
        execution_mode: workflow
        steps:
          - {key: a, type: resolver, on_failure: nowhere}  #! unknown-step
          - {key: b, type: resolver, next: a}  #! cycle
    """,
    "reading from another branch": """
        key: p
        execution_mode: workflow
        steps:
          - {key: a, type: resolver, next: [{when: {path: previous, exists: true}, step: b}, {step: c}]}
          - {key: b, type: template, template: "{{steps.c}}", next: d}  #! unknown-step
          - {key: c, type: template, template: "{{steps.b}}", next: d}  #! unknown-step
          - {key: d, type: resolver, next: [{when: {path: steps.b, exists: true}, step: e}, {step: f}]}
          - {key: e, type: template, template: "{{y}}", output_mapping: {x: result}, next: g}  #! unknown-step
          - {key: f, type: template, template: "{{x}}", output_mapping: {y: result}, next: g}  #! unknown-step
          - {key: g, type: template, template: "{{steps.b}}{{steps.c}}{{x}}{{y}}"}
    """,
    "branches": """
        key: p
        execution_mode: workflow
        steps:
          - key: a
            type: resolver
            next:
              - {when: {path: previous, exists: true}, step: b}
              - {step: c}
              - {step: end}  #! dead-branch
          - {key: b, type: resolver}  #! falls-through
          - {key: c, type: resolver, next: end}
          - {key: d, type: resolver}  #! unreachable-step
    """,
}


@pytest.mark.parametrize("name", PROMPTS)
def test_prompts(share, name):
    share.assert_marked("prompts/p.yaml", PROMPTS[name])


def test_prompts_that_do_not_fit_together(share):
    share.write("prompts/chat.yaml", "key: chat\nmessages: [{role: user, template: Hi}]")
    share.write("prompts/head.yaml", "key: head\ncontext_kind: kairo.tenant_context\nbody: x")
    share.assert_marked("prompts/p.yaml", "key: p\nbody: '{{> chat}}'  #! bad-partial")
    share.assert_marked(
        "prompts/p.yaml", "key: p\nplaceholders: {tenant_id: {}}\nbody: '{{>head}}' #! conflict"
    )
    share.assert_marked("prompts/p.yaml", "key: head  #! duplicate-key\nbody: x")
    share.write("prompts/p.yaml", "key: p\nbody: '{{> q}}'")
    share.write("prompts/q.yaml", "key: q\nbody: '{{> p}}'")
    [found] = share.diagnostics()
    assert found.message == "the prompts include each other: p -> q -> p"


def test_a_policy_must_be_satisfiable_today(share):
    model = "{id: m, vendor: v, capabilities: [text], retires_on: 2027-06-01}"
    source = "{reference: r, checked: 2027-01-01}"
    share.write("models.yaml", f"source: {source}\nvendors: [{{id: v, inference: local}}]\nmodels: [{model}]")
    share.write("model_policies.yaml", "version: 1\nusual: {require: text, local_only: yes}")

    def found(day):
        return [(one.position.line, one.severity, one.code) for one in share.diagnostics(day)]

    assert found(date(2027, 4, 1)) == []
    assert found(date(2027, 4, 2)) == [(2, "warning", "retiring-model")]
    assert found(date(2027, 6, 1)) == [(2, "error", "unsatisfied-policy")]
    # The calendar never keeps a server from starting.
    assert [one.code for one in read_declarations(date(2027, 6, 1)).warnings] == ["unsatisfied-policy"]


def test_every_file_is_reported_at_once_and_without_echoes(share):
    names = ["features.yaml", "model_policies.yaml", "models.yaml", "prompts/a.yaml"]
    for name in names:
        share.write(name, "a: [")
    share.write("prompts/b.yaml", "key: b\nmodel_policy_key: x\nbody: '{{> a}}'")
    for read in (read_declarations, check_declarations):
        with pytest.raises(InvalidSource) as caught:
            read()
        assert [one.path for one in caught.value.diagnostics] == [str(share.path / name) for name in names]


def test_a_callers_value_is_pointed_to_its_context_kind(share):
    share.write("prompts/p.yaml", "key: p\nbody: Hello {{actor_name}}")
    assert "context_kind: kairo.actor_context" in str(share.diagnostics())


def test_a_setting_that_switches_nothing(share):
    share.write("features.yaml", "features: [{key: checkout, module: m, name: C}]")
    share.assert_marked(
        "config.yaml",
        """
        settings:
          - {key: features.checkout.enabled, value: true}
          - {key: features.chekout.enabled, value: true}  #! unknown-feature
          - {key: features.checkout.enabeld, value: true}  #! unknown-setting
          - {key: prompt.render_loging_enabled, value: false}  #! unknown-setting
          - {key: features.checkout.colour, value: red}
        """,
    )
    assert read_declarations().settings


def test_a_name_that_the_input_schema_rules_out(share):
    share.assert_marked(
        "prompts/p.yaml",
        """
        key: p
        input_schema:
          $defs:
            line: {properties: {title: {}, more: {type: object}}, additionalProperties: false}
          properties:
            shop: {type: string}
            lines: {type: array, items: {$ref: '#/$defs/line'}}
            first: {anyOf: [{$ref: '#/$defs/line'}, {type: 'null'}]}
            tags: {type: array, items: {type: string}}
            open: {type: array, items: {properties: {title: {}}}}
        body: |
          {{#lines}}{{title}} {{shop}} {{.}} {{more.any}} {{#more}}{{any}}{{/more}}{{/lines}}
          {{#lines}}{{titel}}{{/lines}}  #! unknown-placeholder
          {{#lines}}{{^title}}{{titel}}{{/title}}{{/lines}}  #! unknown-placeholder
          {{#first}}{{titel}}{{/first}}  #! unknown-placeholder
          {{first.titel}}  #! unknown-placeholder
          {{lines.0.title}} {{lines.0.titel}}  #! unknown-placeholder
          {{#tags}}{{.}} {{name}}{{/tags}}  #! unknown-placeholder
          {{#open}}{{titel}} {{#lines}}{{titel}}{{/lines}}{{/open}}
          {{shpo}}  #! unknown-placeholder
        """,
    )
    assert share.diagnostics()[0].hint == "did you mean 'title'?"


@pytest.mark.parametrize(("day", "codes"), [("2027-01-11", []), ("2072-01-10", ["future-date"])])
def test_facts_checked_in_the_future(share, day, codes):
    model = f"{{id: a, vendor: v, capabilities: [text], source: {{reference: r, checked: {day}}}}}"
    share.write("models.yaml", f"{{vendors: [{{id: v, inference: local}}], models: [{model}]}}")
    assert [one.code for one in share.diagnostics(date(2027, 1, 10))] == codes


def test_files_among_the_prompts_that_are_not_read(share):
    for name in ("a.prompt", "b.Prompty", "team/c.json", "team/d.txt", "README.md", "e.yaml~", ".f.json"):
        share.write(f"prompts/{name}", "Hello")
    assert [(one.code, one.severity) for one in share.diagnostics()] == [
        *[("unread-file", "error")] * 3,
        ("unread-file", "warning"),
    ]
    assert read_declarations().prompts == []
