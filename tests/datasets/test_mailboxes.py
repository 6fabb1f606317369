"""Mail is known by its content, however a mail program has laid it out."""

import mailbox
import random
from pathlib import Path

import pytest
from support import write

from runner.datasets import mail, mailboxes, spam

ENVELOPE = "From ann@example.org Mon Jan  4 10:00:00 2021\n"
BODIES = ["", "From here on\n", "From 10:30 in 2021\nRoom: 4\n", "From Ann I got\nSubject: hi\n"]


def box(path, count=3, kind=mailbox.mbox):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    made = kind(path)
    for number in range(count):
        made.add(f"Subject: {number}\n\nFrom now on, free\n")
    made.close()


def subjects(path):
    return [message["Subject"] for _, message in mailboxes.read_messages(Path(path))]


def apple(path):
    box(f"{path}.mbox/mbox")
    Path(f"{path}.mbox/table_of_contents").write_bytes(b"\0\r\xbb\xa0")


def thunderbird(path):
    box(path)
    write(f"{path}.msf", "// <!-- <mdb:mork:z v='1.4'/> -->")
    write(f"{path}.sbd/Empty", "")
    write(f"{path}.sbd/Empty.msf", "//")
    with Path(path).open("a") as file:
        file.write("From - Mon Jan  4 10:00:00 2021\nX-Mozilla-Status: 0009\nSubject: moved\n\n")


def maildir(path):
    box(path, kind=mailbox.Maildir)
    write(f"{path}/dovecot-uidlist", "3 V1 N4")
    write(f"{path}/tmp/1", "Subject: half")


@pytest.mark.parametrize("inner", ["", "/Inbox"])
@pytest.mark.parametrize("save", [box, lambda p: box(f"{p}.mbox"), apple, thunderbird, maildir])
def test_each_layout_gives_its_messages_and_their_class(save, inner):
    save(f"mail/ham{inner}")
    save(f"mail/Spam{inner}")
    assert spam.extract(Path("mail")).tolist() == [[1, 0, 0, 0]] * 3 + [[1, 0, 0, 1]] * 3
    found = [
        mailboxes.class_name(file, spam.CLASSES)
        for file, _ in mailboxes.read_messages(Path("mail"))
    ]
    assert found == ["spam"] * 3 + ["ham"] * 3


@pytest.mark.parametrize("seed", range(30))
def test_only_an_envelope_starts_a_message(seed):
    pick = random.Random(seed)
    wanted = [str(number) for number in range(pick.choice([1, 2, 40]))]
    text = pick.choice(["", "\n"])
    for subject in wanted:
        text += f"{ENVELOPE}Subject: {subject}\n\n{pick.choice(BODIES)}\nfree\n\n"
    text = text.replace("\n", pick.choice(["\n", "\r\n", "\r"]))
    Path("Inbox").write_bytes(text.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16"])))
    assert mailboxes.is_mail(Path("Inbox"))
    assert subjects("Inbox") == wanted
    for _, message in mailboxes.read_messages(Path("Inbox")):
        assert mail.features(message, mail.word_pattern(mail.WORDS))[0] == 1


@pytest.mark.parametrize("content", [b"From,To,Subject\n1,2,3\n", b"From To\n1 2\n", b"PK\3\4\xff"])
def test_a_table_is_not_mail(content):
    Path("table").write_bytes(content)
    assert not mailboxes.is_mail(Path("table"))


def test_a_folder_far_above_gives_no_class():
    assert mailboxes.class_name(Path("spam/unsorted/a.eml"), spam.CLASSES) is None
