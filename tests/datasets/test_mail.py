"""The three features: suspicious words, the subject's share of capitals, links."""

import mailbox
from email.message import EmailMessage
from pathlib import Path

import pytest

from runner import BadInput
from runner.datasets import mail, mailboxes

LECTURE = (
    "From: a@example.org\nSubject: Hello\n\n"
    "Click to win free money.\nhttp://example.org/a and www.example.org\n"
)


def features(content, words=mail.WORDS):
    Path("a.eml").write_bytes(content.encode() if isinstance(content, str) else bytes(content))
    ((_, message),) = mailboxes.read_messages(Path("a.eml"))
    return mail.features(message, mail.word_pattern(words))


def written(text="", **how):
    message = EmailMessage()
    message["Subject"] = "hello"
    message.set_content(text, **how)
    return message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_lectures_example(encoding, newline):
    assert features(LECTURE.replace("\n", newline).encode(encoding)) == (4, 0.2, 2)


@pytest.mark.parametrize(
    ("subject", "words", "capitals"),
    [
        ("FREE cash!!! 100%", 2, 0.5),
        ("", 0, 0),
        ("123 ?", 0, 0),
        ("Abc", 0, 0.3333),
        ("Été à", 0, 0.25),
        ("=?utf-8?b?RlJFRSBjYXNo?=", 2, 0.5),  # FREE cash
        ("=?iso-8859-1?q?=C9t=E9_=E0?=", 0, 0.25),  # Été à
        ("=?no-such-charset?q?WIN_now?=", 1, 0.5),
        ("FREE\n cash", 2, 0.5),
    ],
)
def test_subjects(subject, words, capitals):
    assert features(f"Subject: {subject}\n\n") == (words, capitals, 0)


@pytest.mark.parametrize(
    ("text", "words", "links"),
    [
        ("Free, FREE and free!", 3, 0),
        ("freedom in winter, carefree", 0, 0),
        ("HTTPS://www.example.org/free/money", 0, 1),
        ("awww.so nice, a@example.org", 0, 0),
    ],
)
def test_whole_words_count_outside_links(text, words, links):
    assert features(written(text)) == (words, 0, links)


@pytest.mark.parametrize("how", [{"cte": "base64"}, {"cte": "base64", "charset": "utf-16"}])
def test_encoded_bodies(how):
    assert features(written("free café http://example.org", **how)) == (1, 0, 1)


def test_html_counts_visible_words_and_every_address():
    page = '<a class="bonus" href="http://example.org">cli&#99;k</a><img src="http://example.org">'
    assert features(written(page, subtype="html")) == (1, 0, 2)


def test_alternatives_count_once_and_attachments_never():
    message = written("free free free")
    message.add_alternative("<b>free</b> http://example.org", subtype="html")
    message.add_attachment("money http://example.org", filename="notes.txt")
    message.add_attachment(b"cash", "image", "png", disposition="inline")
    assert features(message) == (1, 0, 1)
    message.add_attachment("a bonus", disposition="inline")
    assert features(message) == (2, 0, 1)


def test_own_words_may_be_phrases_and_hold_signs():
    text = "Act\nNOW for $$$, a récompense, or free c++"
    assert features(written(text), ("act", "now", "act now", "$$$", "Récompense", "c++"))[0] == 4


def test_a_folder_gives_its_messages_in_order_without_system_files():
    Path("box/b").mkdir(parents=True)
    for name in ("c.eml", "b/a", ".DS_Store", "Thumbs.db", "cmds"):
        Path("box", name).write_text(f"Subject: {name}\n\n")
    box = mailbox.mbox("box/a.mbox")
    box.add("Subject: first\n\nFrom here on\n")
    box.add("Subject: second\n\n")
    box.close()
    subjects = [message["Subject"] for _, message in mailboxes.read_messages(Path("box"))]
    assert subjects == ["first", "second", "b/a", "c.eml"]


@pytest.mark.parametrize("content", ["", "Dear friend, you have won.", b"%PDF-1.7\n\xff\x00"])
def test_other_files_are_not_mail(content):
    with pytest.raises(BadInput, match=r"a\.eml is not an e-mail"):
        features(content)


@pytest.mark.parametrize("name", ["gone.eml", "gone.mbox"])
def test_a_missing_file_is_named(name):
    with pytest.raises(BadInput, match=f"Cannot read {name}"):
        list(mailboxes.read_messages(Path(name)))
