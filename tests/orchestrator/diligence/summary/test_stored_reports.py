from types import SimpleNamespace

from orchestrator.diligence.summary import stored_reports


def test_reports_are_read_together_down_the_ranking_and_singly_outside_it(monkeypatch):
    monkeypatch.setattr(stored_reports, "REPORTS_AT_A_TIME", 2)
    monkeypatch.setattr(stored_reports.Report, "model_validate", lambda output: output["run_id"])
    queries = []

    def outputs(run_ids):
        queries.append(list(run_ids))
        return {run_id: {"run_id": run_id} for run_id in run_ids if run_id != "pruned"}

    report_of = stored_reports.report_reader(SimpleNamespace(outputs=outputs), ["a", "b", "pruned", "c", "d"])
    found = [report_of(run_id) for run_id in ("a", "earlier", "b", "pruned", "c", "d", "a")]
    assert found == ["a", "earlier", "b", None, "c", "d", "a"]
    assert queries == [["a", "b"], ["earlier"], ["pruned", "c"], ["d"]]
