import pytest
from support.shop import Customer


def test_the_converted_encoder_matches_meanings_across_languages(agent):
    classifier = agent.home.services.tiers.classifier()
    same, other = classifier.similarities("where is my parcel?", ["我的包裹在哪里？", "今天天气很好"])
    assert same > 0.7 and other < 0.3


@pytest.mark.parametrize("content", [None, "{}"], ids=["no files", "not a model"])
def test_without_the_encoder_the_agent_says_so_and_runs_on_ngrams(open_agent, monkeypatch, tmp_path, caplog, content):
    if content:
        (tmp_path / "config.json").write_text(content)
    monkeypatch.setenv("AFTERCART_ENCODER", str(tmp_path))
    ines = Customer(open_agent())
    assert "JD0001" in ines.say("where is order 7304").text
    assert ines.say("取消7301").awaiting == "confirmation"
    assert "Running on n-grams" in caplog.text
