"""Reads Jinja, by Jinja's own parser. Nothing is run."""

from jinja2 import Environment, TemplateSyntaxError
from jinja2 import nodes as jinja

from kairo.importing.nodes import Foreign, If, Loop, Node, Ref, Value

_Names = dict[str, Ref | None]  # What the loops have bound. None is Jinja's own `loop`.

_COMPUTE = "work it out in your application, and send it as a value"


class _Untranslatable(Exception):
    def __init__(self, node: jinja.Node) -> None:
        match node:
            case jinja.Filter(name=name):
                what = f"the filter '{name}'"
            case jinja.Name(name=name):
                what = f"'{name}'"
            case jinja.Compare() | jinja.Test():
                what = "a comparison"
            case jinja.Call():
                what = "a call"
            case jinja.Assign() | jinja.AssignBlock():
                what = "{% set %}"
            case jinja.Stmt():
                what = f"this {{% {type(node).__name__.lower()} %}}"
            case _:
                what = "this expression"
        super().__init__(f"Mustache cannot say {what}")
        self.line = node.lineno


class Jinja:
    def __init__(self, prompt: Foreign) -> None:
        self._prompt = prompt
        self._loops = 0

    def read(self, text: str, line: int) -> list[Node]:
        self._above = line - 1
        environment = Environment(keep_trailing_newline=True)
        try:
            self._prompt.comments += [
                words.strip() for _, kind, words in environment.lex(text) if kind == "comment"
            ]
            return self._each(environment.parse(text).body, {})
        except TemplateSyntaxError as error:
            self._prompt.refuse(error.lineno + self._above, f"this is not valid Jinja: {error.message}")
            return []

    def _each(self, body: "list[jinja.Node] | list[jinja.Expr]", names: _Names) -> list[Node]:
        nodes: list[Node] = []
        for node in body:
            try:
                nodes += self._one(node, names)
            except _Untranslatable as error:
                self._prompt.refuse((error.line or node.lineno) + self._above, str(error), _COMPUTE)
        return nodes

    def _one(self, node: jinja.Node, names: _Names) -> list[Node]:
        line = node.lineno + self._above
        match node:
            case jinja.Output():
                return self._each(node.nodes, names)
            case jinja.TemplateData():
                return [node.data]
            case jinja.Const():
                return [str(node.value)]
            case jinja.If():
                branches = [(one.test, self._each(one.body, names)) for one in (node, *node.elif_)]
                rest = self._each(node.else_, names)
                for test, body in reversed(branches):
                    rest = self._condition(test, body, rest, names)
                return rest
            case jinja.For(target=jinja.Name(name=name), test=None, recursive=False):
                self._loops += 1
                body = self._each(node.body, names | {name: Ref(self._loops), "loop": None})
                self._loops -= 1
                ref, otherwise = self._ref(node.iter, names), self._each(node.else_, names)
                return [Loop(ref, line, body), *([If(ref, line, [], otherwise)] if otherwise else [])]
            case jinja.CondExpr():
                then, otherwise = (self._one(one, names) if one else [] for one in (node.expr1, node.expr2))
                return self._condition(node.test, then, otherwise, names)
            case jinja.Or():
                return self._condition(
                    node.left, self._one(node.left, names), self._one(node.right, names), names
                )
            case jinja.Concat():
                return self._each(node.nodes, names)
            case jinja.Filter(name="safe" | "string", node=jinja.Expr() as inner):
                return self._one(inner, names)
            case jinja.Filter(name="tojson", node=jinja.Expr() as inner):
                self._prompt.differs(line, "JSON is printed in the value's own order, without indentation")
                return [Value(self._ref(inner, names), line, as_json=True)]
            case jinja.Filter(name="default" | "d", node=jinja.Expr() as inner, args=[fallback, *when_empty]):
                if not when_empty:
                    self._prompt.differs(
                        line, "this default also stands in for a value that is empty or zero"
                    )
                return self._condition(inner, self._one(inner, names), self._one(fallback, names), names)
        return [Value(self._ref(node, names), line)]

    def _condition(
        self, test: jinja.Node, then: list[Node], otherwise: list[Node], names: _Names
    ) -> list[Node]:
        match test:
            case jinja.Not():
                return self._condition(test.node, otherwise, then, names)
            case jinja.And():
                return self._condition(
                    test.left, self._condition(test.right, then, otherwise, names), otherwise, names
                )
            case jinja.Or():
                return self._condition(
                    test.left, then, self._condition(test.right, then, otherwise, names), names
                )
            case jinja.Test(name="defined" | "undefined" | "none" as name):
                self._prompt.differs(
                    test.lineno + self._above, "a value that is empty or zero counts as absent here"
                )
                return self._condition(
                    test.node, *((then, otherwise) if name == "defined" else (otherwise, then)), names
                )
            case jinja.Compare(
                expr=jinja.Filter(name="length" | "count") as length,
                ops=[jinja.Operand(op="gt" | "ne" | "eq" as sign, expr=jinja.Const(value=0))],
            ):
                return self._condition(
                    length, *((otherwise, then) if sign == "eq" else (then, otherwise)), names
                )
            case jinja.Filter(name="length" | "count", node=jinja.Expr() as inner):
                return [If(self._ref(inner, names), test.lineno + self._above, then, otherwise, True)]
        return [If(self._ref(test, names), test.lineno + self._above, then, otherwise)]

    def _ref(self, node: jinja.Node, names: _Names) -> Ref:
        match node:
            case jinja.Name(name=name) if (ref := names.get(name, Ref(0, (name,)))) is not None:
                return ref
            case jinja.Getattr():
                return self._ref(node.node, names).down(node.attr)
            case jinja.Getitem(arg=jinja.Const(value=str() | int() as key)):
                return self._ref(node.node, names).down(str(key))
        raise _Untranslatable(node)
