import pytest

from spacy_crfae.redaction.findings import merged
from spacy_crfae.redaction.rules import find_by_rule

FOUND = {
    "EMAIL": ["ann.lee+news@mail.example.co.uk", "zoë@bücher.example", "o'neil@example.org"],
    "URL": ["https://example.org/a?b=1&c=2", "www.example.com", "annlee.me", "ftp://host/a"],
    "IP": ["192.168.10.201", "8.8.8.8", "2001:db8::8a2e:370:7334"],
    "PHONE": [
        *("(212) 555-0143", "212.555.0143", "+44 (0)20 7946 0958", "020 7946 0958", "555-0143"),
        *("001-212-555-0143x123", "+49 30 901820", "06 12 34 56 78"),
    ],
    "CARD": ["4111 1111 1111 1111", "378282246310005", "5555-5555-5555-4444"],
    "ACCOUNT": ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "1234567890123456789012"],
}


def found(text):
    return [(text[one.start : one.end], one.label) for one in merged(find_by_rule(text), text)]


@pytest.mark.parametrize(("label", "value"), [(k, one) for k in FOUND for one in FOUND[k]])
@pytest.mark.parametrize("frame", ["Use {} from now on", "It is {}.", "({}, he said)", "a:\n{}\nb"])
def test_each_kind_is_found_whole(label, value, frame):
    assert found(frame.format(value)) == [(value, label)]


@pytest.mark.parametrize(
    "text",
    [
        "from 1990-1995, on 14/03/2022, 2021-09-30 12:30:45 and 7.11.2023",
        "It cost $12000000, or 1,250,000 of them, at 3.1415926 each.",
        "It is over.In the end see notes.txt, e.g. README.md or std::vector.",
    ],
)
def test_dates_amounts_and_prose_are_left(text):
    assert found(text) == []


def test_an_ip_address_is_found_after_a_key_and_before_a_port():
    text = "IP:10.0.0.12:8080 host_192.168.1.7, IP:2001:db8::1"
    assert found(text) == [("10.0.0.12", "IP"), ("192.168.1.7", "IP"), ("2001:db8::1", "IP")]
