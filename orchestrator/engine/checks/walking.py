"""Walks a flow as the planner would, with kinds in place of values."""

from collections import ChainMap
from collections.abc import Callable, Iterable
from typing import Any

from orchestrator.engine.checks.actions import CallSignature, Installed, role_signature, tool_signature
from orchestrator.engine.checks.kinds import FLAG, NUMBER, TEXT, ValueKind, kind_of, mismatches, named
from orchestrator.engine.checks.reading import Reader, Where, alike, choices
from orchestrator.engine.constructs.managing import DELEGATE
from schemas import flow as f
from schemas.authorship import Authorship
from schemas.plans import Plan, Subtask
from schemas.shapes import model_of
from schemas.step import NOTES
from schemas.usage import RunRecord

KindsByName = ChainMap[str, ValueKind]

_GIVEN_NAMES = {
    *("input", "run", "result", "results", "index", "routes", "handed", "critique", "round"),
    *("task", "earlier", "workers", "max_subtasks"),
}


class FlowWalk(Reader):
    def __init__(self, flow: f.Flow, installed: Installed | None) -> None:
        super().__init__()
        self.installed = installed
        self.ids: set[str] = set()
        self.roles = {name: role_signature(name, role, installed, self) for name, role in flow.roles.items()}

    def in_row(self, nodes: Iterable[f.Node], names: KindsByName, where: Where) -> ValueKind:
        return [self.walk(node, names, (*where, index)) for index, node in enumerate(nodes)][-1]

    def walk(self, node: f.Node, names: KindsByName, where: Where) -> ValueKind:
        outer, self.current = self.current, node.id or self.current
        if node.id in self.ids or node.id in _GIVEN_NAMES:
            self.report((*where, "id"), f"The id `{node.id}` is taken. Choose another.")
        self.ids.update([node.id] if node.id else [])
        self.kind(node.when, names, (*where, "when"))
        kind = _CONSTRUCTS[type(node)](self, node, names, where)
        if node.id:
            names[node.id] = kind
        self.current = outer
        return kind

    def _expect(self, kind: ValueKind, shape: Any, what: str, where: Where) -> None:
        model = model_of(shape, what) if isinstance(shape, dict) else shape
        for message in mismatches(kind, model, what):
            self.report(where, message)

    def _if_given(self, expression: Any, names: KindsByName, where: Where) -> ValueKind:
        """For a key that has a default."""
        return None if expression is None else self.kind(expression, names, where)

    def _role(self, name: str, where: Where) -> CallSignature:
        if name not in self.roles:
            self.report(where, f"There is no file roles/{name}.yaml. {choices(name, self.roles)}")
        return self.roles.get(name, CallSignature())

    def _step(self, node: f.FlowStep, names: KindsByName, where: Where) -> ValueKind:
        action = node.role or node.tool or ""
        if node.role:
            signature = self._role(action, (*where, "role"))
            for name in sorted(node.model_fields_set & {"queue", "retries", "time_limit_seconds"}):
                self.report((*where, name), f"Set `{name}` in the role's file. Here it is for tools only.")
        else:
            signature = tool_signature(action, self.installed, self, (*where, "tool"))
        self.kind(node.stand_in, names, (*where, "stand_in"))
        fields = signature.input.model_fields if signature.input else {}
        for name, expression in node.inputs.items():
            here = (*where, "with", name)
            kind = self.kind(expression, names.new_child({"run": kind_of(RunRecord)}), here)
            if name in fields:
                self._expect(kind, fields[name].annotation, name, here)
            elif signature.input:
                self.report(here, f"{action} has no input `{name}`. {choices(name, fields)}")
        for name in (
            name for name, field in fields.items() if field.is_required() and name not in node.inputs
        ):
            self.report((*where, "with"), f"{action} needs the input `{name}`. Add it to `with`.")
        output = kind_of(signature.output)
        if not isinstance(output, dict):
            return None
        output.pop(NOTES, None)
        return output | ({"written_by": kind_of(Authorship)} if node.role else {})

    def _sequence(self, node: f.Sequence, names: KindsByName, where: Where) -> ValueKind:
        return self.in_row(node.steps, names, (*where, "steps"))

    def _value(self, node: f.Value, names: KindsByName, where: Where) -> ValueKind:
        return self.kind(node.value, names, (*where, "value"))

    def _parallel(self, node: f.Parallel, names: KindsByName, where: Where) -> ValueKind:
        scopes = [names.new_child() for _ in node.parallel]
        kind = alike([self.walk(b, scopes[i], (*where, "parallel", i)) for i, b in enumerate(node.parallel)])
        for scope in scopes:
            names.update(scope.maps[0])
        return self._merged(kind, node.merge, names, (*where, "merge"))

    def _map(self, node: f.Map, names: KindsByName, where: Where) -> ValueKind:
        items = self.kind(node.map, names, (*where, "map"))
        if items is not None and not isinstance(items, list):
            self.report((*where, "map"), f"`{node.map}` is {named(items)}, but must be a list.")
        if isinstance(node.typical_items, str):
            typical = self.kind(
                node.typical_items, ChainMap({"input": names["input"]}), (*where, "typical_items")
            )
            self._expect(typical, float, "typical_items", (*where, "typical_items"))
        inner = names.new_child({node.item: items[0] if isinstance(items, list) else None})
        return self._merged(self.walk(node.do, inner, (*where, "do")), node.merge, names, (*where, "merge"))

    def _merged(self, each: ValueKind, merge: f.Merge | None, names: KindsByName, where: Where) -> ValueKind:
        if merge is None:
            return [each]
        if merge.judge:
            return self.walk(merge.judge, names.new_child({"results": [each]}), (*where, "judge"))
        inner = names.new_child({"result": each, "index": NUMBER})
        weight = self._if_given(merge.weight, inner, (*where, "weight"))
        self._expect(weight, float, "weight", (*where, "weight"))
        choice = self._if_given(merge.vote, inner, (*where, "vote"))
        return {"choice": choice, "share": NUMBER, "is_tie": FLAG, "results": [each]}

    def _condense(self, node: f.Condense, names: KindsByName, where: Where) -> ValueKind:
        fields = {
            name: self.kind(item, names, (*where, "condense", name)) for name, item in node.condense.items()
        }
        for name in node.keep:
            if name not in fields or name == "summary":
                self.report(
                    (*where, "keep"), f"`{name}` cannot be kept. {choices(name, fields.keys() - {name})}"
                )
        role, here = self._role(node.role, (*where, "role")), (*where, "role")
        self._expect({"text": TEXT}, role.input, f"what {node.role} is given", here)
        self._expect(kind_of(role.output), {"summary": "str"}, node.role, here)
        return {name: fields.get(name) for name in node.keep} | {"summary": TEXT}

    def _approval(self, node: f.FlowApproval, names: KindsByName, where: Where) -> ValueKind:
        kind = self.kind(node.approve, names, (*where, "approve"))
        if node.like:
            self._expect(
                kind | {NOTES: None} if isinstance(kind, dict) else kind,
                self._role(node.like, (*where, "like")).output,
                "approve",
                (*where, "approve"),
            )
        return {"decision": TEXT, "value": kind, "comment": TEXT, "timed_out": FLAG}

    def _route(self, node: f.Route, names: KindsByName, where: Where) -> ValueKind:
        targets = [(node.default, (*where, "default"))]
        for index, rule in enumerate(node.rules):
            self.kind(rule.condition, names, (*where, "rules", index, "if"))
            targets.append((rule.to, (*where, "rules", index, "to")))
        for target, here in targets:
            if target not in node.route:
                self.report(here, f"There is no route `{target}`. {choices(target, node.route)}")
        if node.model:
            guess = self.walk(node.model, names.new_child({"routes": [TEXT]}), (*where, "model"))
            self._expect(guess, {"route": "str", "confidence": "float"}, node.model.id, (*where, "model"))
        self.kind(node.ask, names, (*where, "ask"))
        ways = ((name, way) for name, way in node.route.items() if way)
        kind = alike(
            [self.walk(way, names.new_child({"handed": None}), (*where, "route", n)) for n, way in ways]
        )
        self.kind(node.handoff, names.new_child({"result": kind}), (*where, "handoff"))
        return {"route": TEXT, "by": TEXT, "confidence": NUMBER, "chain": [TEXT], "value": kind}

    def _loop(self, node: f.Loop, names: KindsByName, where: Where) -> ValueKind:
        inner = names.new_child({"critique": None, "round": NUMBER})
        kind = inner["result"] = self.walk(node.loop, inner, (*where, "loop"))
        if node.check:
            self.walk(node.check, inner, (*where, "check"))
        self.kind(node.until, inner, (*where, "until"))
        critique = self._if_given(node.critique, inner, (*where, "critique"))
        return {"value": kind, "passed": FLAG, "rounds": NUMBER, "critique": critique}

    def _manager(self, node: f.Manager, names: KindsByName, where: Where) -> ValueKind:
        if DELEGATE in node.workers:
            self.report(
                (*where, "workers", DELEGATE), f"`{DELEGATE}` is the manager itself. Choose another name."
            )
        shared = names.new_child({"workers": [TEXT], "max_subtasks": NUMBER, "task": None})
        redone = shared.new_child({"critique": TEXT, "round": NUMBER})
        plan = self.walk(node.manager, redone.new_child(), (*where, "manager"))
        self._expect(plan, Plan, node.manager.id, (*where, "manager"))
        working = redone.new_child({"task": kind_of(Subtask), "earlier": [None]})
        kinds = [
            self.walk(one, working.new_child(), (*where, "workers", n)) for n, one in node.workers.items()
        ]
        kind = alike(kinds) if node.max_depth == 1 else None
        review = self.walk(node.review, working.new_child({"result": kind}), (*where, "review"))
        self._expect(review, {"accepted": "bool", "critique": "str"}, "review", (*where, "review"))
        result: ValueKind = {"id": TEXT, "goal": TEXT, "value": kind, "accepted": FLAG, "critique": TEXT}
        return self.walk(node.summary, shared.new_child({"results": [result]}), (*where, "summary"))


_CONSTRUCTS: dict[type, Callable[[FlowWalk, Any, KindsByName, Where], ValueKind]] = {
    f.FlowStep: FlowWalk._step,
    f.Sequence: FlowWalk._sequence,
    f.Value: FlowWalk._value,
    f.Parallel: FlowWalk._parallel,
    f.Map: FlowWalk._map,
    f.Condense: FlowWalk._condense,
    f.FlowApproval: FlowWalk._approval,
    f.Route: FlowWalk._route,
    f.Loop: FlowWalk._loop,
    f.Manager: FlowWalk._manager,
}
