"""Everyday English, and the words that APIs use for it."""

import re


def _table(text: str) -> dict[str, list[str]]:
    """From lines of `said, also said: written written`."""
    table: dict[str, list[str]] = {}
    for line in text.strip().splitlines():
        said, _, written = line.partition(":")
        for phrase in said.split(","):
            table.setdefault(phrase.strip(), []).extend(written.split())
    return table


FILLER = frozenset(
    """a an the of to in on at for from with by into onto as and or that this these those it its is are was
    be been am do does did can could should would will want need please i we you your our us their them they
    his her there here have has had some any one about up out off so just if than then via using given
    specific specified particular certain existing""".split()  # noqa: SIM905
)

ARTICLES = frozenset({"a", "an", "the"})
# What follows one says where, and what precedes it says what: "add a song to a playlist".
PREPOSITIONS = frozenset({"to", "in", "on", "at", "for", "from", "with", "by", "into", "onto", "as", "of"})
PARTICLES = frozenset({"away", "off", "out", "up", "down", "back", "on"})
# They say the action, and little else.
PLAIN_VERBS = frozenset(
    """list get show see view fetch retrieve read create add new make update edit change modify delete remove
    put give take set find look tell which what who when where how much many all every""".split()  # noqa: SIM905
)

# Turns of phrase whose verb misleads, and the same put plainly.
PARAPHRASES = [
    (re.compile(pattern, re.IGNORECASE), plainly)
    for pattern, plainly in (
        (r"^(?:how|where) (?:to|(?:do|can|would|should) (?:i|we|you)) ", ""),
        (r"^(?:please|(?:i|we) (?:want|need|would like) to|(?:can|could) you|help me) ", ""),
        (r"^(?:stop|quit) (\w{3,}ing)\b", r"un\1 stop"),
        (r"^(?:get|be) (?:notified|alerted|told)\b", "subscribe notify"),
        (r"^top up\b", "add funds to"),
        (r"^(?:get|bring|put) (.+) back$", r"recover \1"),
        (r"^make ((?:it|this|my|our) .+|.+ (?:private|public|default|active|bigger|smaller))$", r"set \1"),
        (r"^(comment|reply|react|vote) (?:on|to)\b", r"add \1 to"),
    )
]

# What a verb asks for, the likeliest first. A capability's own action comes from its name and its method.
ACTIONS = _table("""
list, enumerate, browse, which, who are, what are, how many, all, every, count: list
show, see, view, display, what, who, print, review, tell me, give me, look through: list get
get, fetch, retrieve, read, load, obtain, pull up, bring up: get list
look up, lookup, look at, inspect, describe, check, details, info, preview: get list
who am i, how, how much, is, when, where: get list
am, are, does, did, has, whether, download, export, watch, monitor, track, tail: get list
find, search, look for, query, filter, locate, discover: list get
create, add, new, make, register, start, open, set up, setup, post, submit, insert, generate, issue: create
upload, send, write, save, store, record, log, publish, schedule, book, place, launch, spin up: create update
copy, duplicate, clone, fork, import, share, comment, ask, connect, link: create update
file, raise, draft, compose, provision, enroll, sign up, invite, define, build, begin, request, buy: create
leave note, leave comment, leave review, leave feedback, leave message, react, rate, reply: create
put, give, grant, assign, attach, append, apply, join, follow, subscribe, like, star, mark: create update
update, edit, change, modify, rename, alter, adjust, patch, amend, correct, fix, revise, tweak: update
set, replace, overwrite, configure, move, reorder, rearrange, switch, toggle, resize, scale, reset: update
increase, decrease, lower, extend, reschedule, reassign, promote, turn on, turn off, enable, disable: update
pause, resume, freeze, suspend, lock, unlock, mute, unmute, hide, reopen, resolve, complete, finish: update
approve, accept, reject, decline, recover, restore, roll back, upgrade, downgrade, transfer: update create
delete, remove, destroy, erase, drop, discard, get rid of, throw away, wipe, purge, clear, trash: delete
kick, take off, take away, take down, take out, tear down, uninstall, forget, lift, clean up, undo: delete
revoke, leave, quit, withdraw, detach, disconnect, terminate, kill, dismiss, retract, unset: delete
cancel, end, abort, call off: delete update
close, stop, archive, deactivate, offboard: update delete
""")

# The words in a capability's name that say its action outright.
NAMED_ACTIONS = _table("""
list, search, find, query, index: list
get, read, retrieve, fetch, show, inspect, describe, view: get
create, add, new, insert, register, invite, upload: create
update, edit, modify, patch, replace, set, change, rename: update
delete, remove, destroy, revoke: delete
""")

# In one direction: the left is what people say.
MEANINGS = _table("""
rename, retitle: name title
log in, sign in, log on, login, signin, authenticate: login signin auth authenticate session
log out, sign out, logout, signout: logout signout session
sign up, signup, enroll: register signup create
who am i, whoami: me current self whoami identity user
my, mine, myself, me, own: me current authenticated self
turn on, switch on, activate: enable activate start
turn off, switch off, deactivate: disable deactivate stop
shut down, shutdown, halt: stop shutdown terminate kill
reboot: restart
resume, continue: resume unpause start
pause, suspend, freeze: pause suspend status
call off, abort, stop, void: cancel stop abort pause
kill, quit, terminate: kill stop terminate
import, migrate: import migrate
end, finish, close: close complete expire stop finish finalize
clean up, cleanup, tidy: prune purge clear
copy, duplicate, clone: copy clone duplicate fork
look for, find, locate: search find query
download: download export pull content file
upload: upload push import attachment file
install: install pull
run, execute, trigger, launch, kick off: run execute exec trigger start dispatch invoke
retry, rerun, redo: retry rerun restart
undo, roll back, revert, recover, restore, undelete: restore rollback revert reverse undo untrash undelete
check, validate, confirm, verify: verify validate check confirm
approve, accept: approve accept confirm review
reject, decline, deny, refuse: reject decline deny dismiss
work out, calculate, compute, estimate: calculate calculation estimate preview
connect, link, hook up: connect connection link attach integration
link, url: link url permalink
share: share permission link collaborator access acl
kick: member membership
join, leave: member membership
block, ban: block ban
like, favorite, favourite, bookmark, star: like favorite star save bookmark
follow, subscribe, watch: follow subscribe watch
skip: next skip
go back: previous
play, listen: play playback player
reply, respond, answer: reply comment response message
react, thumbs up, upvote: reaction emoji vote
rate, rating, grade, score: rating score review feedback vote
notify, alert, remind: notification alert notify reminder webhook
email, mail, inbox: email mail send message
text, sms: sms message
dm, direct message, private message: dm direct private conversation im
chat, conversation, talk, discussion, thread: chat conversation message thread topic
note, comment, remark: comment note annotation
someone, somebody, anyone, everyone, everybody, person, who: user member person membership
colleague, teammate, staff, employee: user member person membership
user, member, participant: user member membership account person collaborator
account, profile: account profile user
client, buyer, shopper: customer client
company, business, org, organisation, workspace: organization org company workspace team account
team, group: team group
server: server guild host instance node
machine, host, computer, vm: machine host node instance server
room, channel: channel room conversation
repo, repository: repo repository
pr: pull request
bug, ticket, problem: issue ticket bug incident
task, todo, job: task todo job
song, tune, music: track song
movie, film, clip: video movie
photo, picture, pic, image, screenshot: image photo picture media
avatar, icon, logo: avatar icon logo image
document, doc, file, attachment: file document attachment
folder, directory: folder directory
meeting, appointment: event meeting appointment booking
reservation, booking: booking reservation
article, blog: post article
label, tag: label tag
setting, preference, option, config, configuration: setting preference config configuration
password, credential, secret: password credential secret
key, token: key token
permission, access, right, privilege: permission access role privilege collaborator grant
whitelist, allowlist: allow allowlist whitelist safe trusted
blacklist, blocklist: block blocklist blacklist deny
hook, webhook, callback: webhook hook callback
history, activity, past: history activity log event audit
output: log output
stats, statistics, metrics, analytics, usage: stats statistics metrics analytics usage summary report
using, used: stats statistics metrics analytics usage summary report
due, deadline: due deadline
hours, minutes: time duration
depend, blocking, blocked by: dependency block
is up, is down, health, healthy, alive, reachable, online: health ping status
quota, limit, throttle: limit quota throttle
info, information, details: info information detail inspect
many, multiple, several, at once, batch, bulk: bulk batch multiple several
running, loaded, active, current, now, currently: running active current
recent, latest, newest, last: latest recent
popular, best, trending: top popular trending
suggest, suggestion, similar: recommendation suggestion related similar
buy, purchase: order purchase buy checkout
pay, payment, charge: pay payment charge
money back, reimburse, repay: refund
money, funds, cash: balance funds payout transfer
bill: invoice bill
price, cost, spend, fee: price cost fee usage
discount, promo, voucher: coupon discount promotion
chargeback: dispute
stock: inventory stock
item, goods: item product
basket: cart
credit card, debit card: card payment
salary, wage: wage salary compensation
bin, recycle bin: trash
script, snippet: script snippet code
website: site
delivery, parcel, ship: shipment shipping delivery
phone: phone number
location, place, address: location address place
app, application: app application
env, environment: env environment
db, database: db database
spec, schema: schema definition
vector: embedding vector
louder, quieter, turn up, turn down: volume
rewind, fast forward, jump: seek position
band, singer, musician: artist
podcast: show episode
cover, artwork, thumbnail: image cover thumbnail
liked, saved, library: saved library starred liked
merge, combine: merge
move, relocate, hand over: move transfer
reorder, sort, rearrange: reorder order position
assign, delegate: assign assignee
mute, silence, snooze: mute snooze dnd
archive, hide: archive hide
publish, release, go live: publish release
deploy, roll out: deploy deployment release
build, pipeline, ci: build pipeline workflow
backup, back up, snapshot: backup snapshot
compare, diff, difference: compare diff
version, revision: version revision
count, how many, number of, total: count total stats
sync, refresh, reload: sync refresh reload
renew, rotate, regenerate: renew rotate refresh regenerate reset
resend, send again: resend retry redeliver
forgot, forgotten: reset recover
contact, lead: contact lead
attendee, guest: attendee guest participant invitee
available, free, availability: available availability freebusy
survey, questionnaire, poll: survey form poll
mailing list, audience, newsletter: list audience campaign subscriber
spreadsheet, sheet: spreadsheet sheet
row, record, entry: row record entry item
column, field, attribute, property: column field attribute property
category, kind, type, genre: category type genre
plan, tier: plan subscription price
receipt: receipt invoice
supplier, vendor, seller, merchant: supplier vendor seller merchant
shop, store: shop store location
error, exception, crash, failure: error exception issue failure
outage, incident: incident outage
domain, hostname: domain hostname dns zone
cert, certificate, ssl, tls, https: certificate cert ssl tls
2fa, mfa, two factor: mfa totp factor 2fa
variable, var: variable var env
flag, toggle: flag feature
recording, transcript: recording transcript transcription
transcribe, speech, voice: transcription speech audio voice
language, locale, translate: language locale translation
admin, administrator, owner: admin administrator owner
""")
