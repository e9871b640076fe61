"""Rights end when they are taken away, and reach no further than their tenant."""

import pytest

from kairo.identity import changes
from tests.support.site import Refused, Site, refused


def address(name):
    return f"{name}@example.com"


def issue(site, issuer, name, **fields):
    return site.call("sessions.create", issuer, email=address(name), **fields)


def works(site, session):
    try:
        return bool(site.call("me.entitlements", session["token"]))
    except Refused as refusal:
        assert refusal.problem["code"] == "unauthenticated"
        return False


def ended(answer):
    return {session["id"] for session in answer["revoked_sessions"]}


@pytest.mark.parametrize("how", ["demoted", "removed", "expelled", "revoked", "suspended"])
def test_a_change_that_waited_for_the_lock_is_judged_by_the_rights_left(shared, how, monkeypatch):
    token, user = shared.member(how, "race", portal_role="portal_admin"), {"email": address(how)}
    [session] = shared.items("sessions.list", **user)
    capability, fields = {
        "demoted": ("users.update", user | {"portal_role": "portal_user"}),
        "removed": ("users.remove", user),
        "expelled": ("memberships.remove", user | {"tenant": "race"}),
        "revoked": ("sessions.revoke", {"id": session["id"]}),
        "suspended": ("tenants.update", {"id": "race", "status": "suspended"}),
    }[how]
    changing, after = changes.changing, []

    def overtaken(*arguments):
        monkeypatch.undo()
        with Site(shared.folder, shared.url) as replica:
            replica.call(capability, **fields)
        after.append(shared.dump()["sessions"])
        return changing(*arguments)

    monkeypatch.setattr(changes, "changing", overtaken)
    with refused("forbidden" if how == "demoted" else "unauthenticated"):
        issue(shared, token, how)
    assert [shared.dump()["sessions"]] == after


def test_the_last_portal_admin_stays_but_for_the_local_operator(site):
    token, ada = site.member("ada", portal_role="portal_admin"), {"email": address("ada")}
    with refused("last_admin"):
        site.call("users.update", token, portal_role="portal_user", **ada)
    with refused("last_admin"):
        site.call("users.remove", token, **ada)
    site.call("users.update", token, name="Ada L.", portal_role="portal_admin", **ada)
    bob = site.member("bob", portal_role="portal_admin")
    site.call("users.remove", bob, email=address("bob"))
    site.call("users.remove", **ada)
    assert site.items("users.list") == []


def test_a_portal_admins_session_in_a_tenant_reaches_no_other(shared):
    chief = shared.member("chief", "here", portal_role="portal_admin")
    shared.member("theirs", "there", "tenant_admin")
    shared.member("both", "here"), shared.member("both", "there")
    shared.member("peer", "here", portal_role="portal_admin")
    shared.member("ours", "here")
    attempts = [
        ("tenants.update", {"id": "there", "status": "suspended"}),
        ("tenants.create", {"id": "third"}),
        ("users.create", {"email": address("deputy"), "portal_role": "portal_admin"}),
        ("users.update", {"email": address("ours"), "portal_role": "portal_admin"}),
        *(("users.remove", {"email": address(name)}) for name in ("theirs", "both", "peer")),
        *(("users.update", {"email": address(name), "name": "X"}) for name in ("theirs", "both", "peer")),
    ]
    for capability, fields in attempts:
        with refused("forbidden"):
            shared.call(capability, chief, **fields)
    assert {user["name"] for user in shared.items("users.list", chief)} == {"Chief", "Both", "Peer", "Ours"}

    shared.call("tenants.update", chief, id="here", name="Here Ltd")
    shared.call("users.remove", chief, email=address("ours"))
    shared.call("users.create", chief, email=address("new"))
    shared.call("memberships.set", chief, email=address("new"), role="tenant_member")
    assert shared.call("tenants.update", None, "here", id="there", name="There Ltd")["name"] == "There Ltd"


@pytest.mark.parametrize(
    ("capability", "fields"),
    [
        ("users.remove", {}),
        ("memberships.remove", {"tenant": "chain"}),
        ("memberships.set", {"tenant": "chain", "role": "tenant_member"}),
    ],
)
def test_tokens_end_with_their_issuers_right_however_far_down(shared, capability, fields):
    leaver = shared.member("leaver", "chain", "tenant_admin")
    colleagues_own = shared.member("colleague", "chain", "tenant_admin")
    shared.member("program", "chain")
    first = issue(shared, leaver, "colleague")
    second = issue(shared, first["token"], "colleague")
    third = issue(shared, second["token"], "program")
    unrelated = issue(shared, colleagues_own, "program")
    assert third["issuers"] == [address("leaver"), address("colleague")]
    shared.call("sessions.sign_out", first["token"])
    assert works(shared, third)

    answer = shared.call(capability, email=address("leaver"), **fields)

    assert ended(answer) == {second["id"], third["id"]}
    shared.member("leaver", "chain", "tenant_admin")
    assert [works(shared, session) for session in (second, third, unrelated)] == [False, False, True]
    revoked = shared.items("audit.list", target=third["id"], action="session.revoked")
    assert [event["details"]["issuer"] for event in revoked] == [address("leaver")]


def test_a_demoted_portal_admin_keeps_what_a_tenant_admin_could_issue(shared):
    shared.member("boss", "kept", "tenant_admin", portal_role="portal_admin")
    boss = issue(shared, None, "boss")["token"]
    shared.member("hand", "kept"), shared.member("hand", "lost")
    shared.member("vice", "kept", portal_role="portal_admin")
    kept, own = issue(shared, boss, "hand", tenant="kept"), issue(shared, boss, "boss")
    lost = [
        issue(shared, boss, "hand"),
        issue(shared, boss, "hand", tenant="lost"),
        issue(shared, boss, "vice", tenant="kept"),
    ]

    answer = shared.call("users.update", email=address("boss"), portal_role="portal_user")

    assert ended(answer) == {session["id"] for session in lost}
    assert [works(shared, session) for session in (kept, own, *lost)] == [True, True, False, False, False]
    shared.call("users.update", email=address("hand"), portal_role="portal_admin")
    with refused("forbidden"):
        shared.call("users.list", kept["token"])


def test_an_adopted_token_outlives_its_issuer_and_ends_with_its_adopter(shared):
    founder, heir = (shared.member(name, "estate", "tenant_admin") for name in ("founder", "heir"))
    shared.member("checkout", "estate")
    program, forever = issue(shared, founder, "checkout"), issue(shared, founder, "checkout")
    borrowed = issue(shared, founder, "heir")
    for token in (founder, borrowed["token"]):
        with refused("cannot_adopt"):
            shared.call("sessions.adopt", token, id=program["id"])
    with refused("session_not_found"):
        shared.call("sessions.adopt", shared.member("rival", "abroad", "tenant_admin"), id=program["id"])

    assert shared.call("sessions.adopt", heir, id=program["id"])["issuers"] == [address("heir")]
    assert shared.call("sessions.adopt", id=forever["id"])["issuers"] == []

    assert ended(shared.call("users.remove", email=address("founder"))) == {borrowed["id"]}
    assert works(shared, program)
    assert ended(shared.call("users.remove", email=address("heir"))) == {program["id"]}
    assert works(shared, forever)
    with refused("session_not_found"):
        shared.call("sessions.adopt", id=program["id"])
    assert len(shared.items("audit.list", action="session.adopted")) == 2
