/* A scripted prover or judge.  The words are explained in main.c. */

#include <sys/mman.h>

#include <err.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/io.h"
#include "base/json.h"
#include "scripted.h"

#define MEMBERS_MAX 12
#define FOR_EVER LONG_MAX

/* A reply in the making.  A member with an empty value is left out. */
struct reply {
	struct member {
		char key[32];
		struct buf value;
	} members[MEMBERS_MAX];
	size_t count;
	char manner[16]; /* how to send it, if not plainly */
};

static const struct engine *engine;
static const struct json *request;
static unsigned requests;
static bool poisoned;
static char next_word[16]; /* to act on at the next request */

void
nap(long ms)
{
	nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
}

static void
spin(long ms)
{
	clock_t start = clock();
	volatile int turns;

	while ((clock() - start) / (CLOCKS_PER_SEC / 1000) < ms)
		for (turns = 0; turns < 10000; turns++)
			continue;
}

static void
eat(long mib)
{
	void *p;

	while (mib-- > 0) {
		p = mmap(NULL, MIB, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (p == MAP_FAILED)
			abort();
		memset(p, 1, MIB);
	}
}

static void *
idle(void *arg)
{
	nap(FOR_EVER);
	return arg;
}

static void *
busy(void *arg)
{
	spin(FOR_EVER);
	return arg;
}

static void
start_threads(long n, void *(*work)(void *))
{
	pthread_t thread;

	while (n-- > 0)
		if (pthread_create(&thread, NULL, work, NULL) != 0)
			abort();
}

static void
pad(struct buf *b, size_t n)
{
	char *room;

	if ((room = buf_reserve(b, n)) == NULL)
		abort();
	memset(room, 'x', n);
	buf_commit(b, n);
}

static void
flood(int fd)
{
	struct buf b = { 0 };

	pad(&b, 64 * KIB);
	while (write_all(fd, b.data, b.len) == 0)
		continue;
	_exit(1);
}

/* The value of a member, emptied. */
static struct buf *
member(struct reply *r, const char *key)
{
	struct member *m = r->members;

	while (m < r->members + r->count && strcmp(m->key, key) != 0)
		m++;
	if (m == r->members + r->count && ++r->count > MEMBERS_MAX)
		abort();
	snprintf(m->key, sizeof(m->key), "%s", key);
	buf_reset(&m->value);
	return &m->value;
}

static void
set(struct reply *r, const char *key, const char *json)
{
	buf_puts(member(r, key), json);
}

static void
message(struct reply *r, const char *severity, const char *text)
{
	buf_printf(member(r, "messages"),
	    "[{\"severity\":\"%s\",\"pos\":{\"line\":2,\"column\":2},"
	    "\"endPos\":{\"line\":2,\"column\":6},\"data\":\"%s\"}]",
	    severity, text);
}

static void
set_verdict(struct reply *r, const char *reason)
{
	set(r, "verdict", reason != NULL ? "\"reject\"" : "\"accept\"");
	if (reason != NULL)
		buf_printf(member(r, "reasons"), "[\"%s\"]", reason);
	else
		set(r, "reasons", "[]");
	set(r, "axioms", "[]");
	set(r, "messages", "[]");
}

static void
fail(struct reply *r, const char *outcome, const char *text)
{
	buf_printf(member(r, "outcome"), "\"%s\"", outcome);
	member(r, "certificate");
	message(r, "error", text);
}

static void
call_invalid(struct reply *r)
{
	set(r, "valid", "false");
	message(r, "error", "the scripted problem is invalid");
}

/* The words that act on the process. */
static bool
act(const char *word, const char *arg, long n)
{
	if (strcmp(word, "spin") == 0)
		spin(n);
	else if (strcmp(word, "sleep") == 0)
		nap(n);
	else if (strcmp(word, "eat") == 0)
		eat(n);
	else if (strcmp(word, "threads") == 0)
		start_threads(n, idle);
	else if (strcmp(word, "spinner") == 0)
		start_threads(1, busy);
	else if (strcmp(word, "then") == 0)
		snprintf(next_word, sizeof(next_word), "%s", arg);
	else if (strcmp(word, "signal") == 0) {
		kill(getpid(), (int)n);
		raise((int)n);
	} else if (strcmp(word, "flood") == 0)
		flood(STDOUT_FILENO);
	else if (strcmp(word, "endless") == 0)
		flood(TALK_FD);
	else if (strcmp(word, "say") == 0)
		write_all(STDERR_FILENO, arg, strlen(arg));
	else if (strcmp(word, "crash") == 0)
		abort();
	else if (strcmp(word, "exit") == 0)
		_exit((int)n);
	else if (strcmp(word, "hangup") == 0 && close(TALK_FD) == 0)
		nap(FOR_EVER);
	else if (strcmp(word, "poison") == 0)
		poisoned = true;
	else
		return false;
	return true;
}

/* The words that give an honest reply. */
static bool
decide(struct reply *r, const char *word, const char *arg)
{
	if (strcmp(word, "invalid") == 0)
		call_invalid(r);
	else if (strcmp(word, "error") == 0)
		fail(r, "compile_error", "scripted error");
	else if (strcmp(word, "sorry") == 0)
		fail(r, "sorry", "declaration uses `sorry`");
	else if (strcmp(word, "deferred") == 0)
		set(r, "deferred",
		    json_true(json_get(request, "plain")) ? "false" : "true");
	else if (strcmp(word, "reject") == 0)
		set_verdict(r, *arg != '\0' ? arg : "bridge_failed");
	else if (strcmp(word, "recheck") == 0)
		set_verdict(r,
		    json_true(json_get(request, "deferred")) ?
			"kernel_recheck_failed" :
			NULL);
	else if (strcmp(word, "axiom") == 0)
		buf_printf(member(r, "axioms"), "[\"%s\"]", arg);
	else
		return false;
	return true;
}

/* The words that tamper with the reply.  Any other is a manner of sending. */
static void
tamper(struct reply *r, const char *word, char *arg, long n)
{
	struct buf text = { 0 };
	const char *key;

	if (strcmp(word, "pid") == 0) {
		buf_printf(&text, "%d %u", getpid(), requests);
		message(r, "info", text.data);
	} else if (strcmp(word, "canaries") == 0) {
		buf_printf(&text, "%d", engine->seen[SEEN_CANARIES]);
		message(r, "info", text.data);
	} else if (strcmp(word, "lessons") == 0) {
		buf_printf(&text, "%d", engine->seen[SEEN_LESSONS]);
		message(r, "info", text.data);
	} else if (strcmp(word, "teach") == 0)
		set(r, "lesson", "\"by heart\"");
	else if (strcmp(word, "warn") == 0) {
		pad(&text, (size_t)n);
		message(r, "warning", text.data);
	} else if (strcmp(word, "certificate") == 0) {
		pad(&text, (size_t)n * MIB);
		json_put_cstring(member(r, "certificate"), text.data);
	} else if (strcmp(word, "forge") == 0) {
		set_verdict(r, NULL);
		set(r, "nonce", "\"00000000000000000000000000000000\"");
	} else if (strcmp(word, "omit") == 0)
		member(r, arg);
	else if (strcmp(word, "set") == 0 && strchr(arg, ':') != NULL) {
		key = strsep(&arg, ":");
		set(r, key, arg);
	} else
		snprintf(r->manner, sizeof(r->manner), "%s", word);
	buf_free(&text);
}

/* The rest of the line after "mark", which the caller frees; or NULL. */
static char *
script_in(const char *text, const char *mark)
{
	if ((text = strstr(text, mark)) == NULL)
		return NULL;
	text += strlen(mark);
	return strndup(text, strcspn(text, "\n"));
}

static void
obey(struct reply *r, const char *text, const char *mark)
{
	char *arg, *rest, *script, *word;
	const char *p;
	size_t slot = 0;
	long n;

	if ((rest = script = script_in(text, mark)) == NULL)
		return;
	for (p = script; *p != '\0'; p++)
		slot = (slot * 131 + (unsigned char)*p) % SEEN_SIZE;
	while ((arg = strsep(&rest, " ")) != NULL) {
		word = strsep(&arg, "=");
		n = arg != NULL ? strtol(arg, NULL, 10) : FOR_EVER;
		if (arg == NULL)
			arg = word + strlen(word);
		if (strcmp(word, "times") == 0) {
			if (engine->seen[slot] >= n)
				break;
			engine->seen[slot]++;
		} else if (*word != '\0' && !act(word, arg, n) &&
		    !decide(r, word, arg))
			tamper(r, word, arg, n);
	}
	free(script);
}

/* Environment 1 is that of the false canary, and 2 of the true one. */
static void
prepare(struct reply *r, struct buf *text, bool judge)
{
	const struct json *piece;

	JSON_FOREACH(piece, json_get(request, "statement"))
		json_string(json_get(piece, "text"), text);
	if (strstr(buf_str(text), "worker_canary : False") != NULL)
		set(r, "env", "1");
	else
		set(r, "env",
		    strstr(buf_str(text), "worker_canary") ? "2" : "0");
	set(r, "valid", "true");
	if (poisoned)
		call_invalid(r);
	obey(r, buf_str(text), judge ? "-- script:" : "-- header:");
}

static void
prove(struct reply *r, const char *code)
{
	const char *orders = strstr(code, "-- judge:");

	set(r, "outcome", "\"certificate\"");
	json_put_string(member(r, "certificate"), orders,
	    orders != NULL ? strcspn(orders, "\n") : 0);
	obey(r, code, "-- script:");
}

static void
give_verdict(struct reply *r, const char *certificate)
{
	char env = json_get(request, "env")->raw[0];
	bool refuse;

	engine->seen[SEEN_CANARIES] += env == '2';
	refuse = (env == '1' && !strstr(engine->imports, "Script.Lax")) ||
	    (env == '2' && strstr(engine->imports, "Script.Harsh"));
	set_verdict(r, refuse ? "bridge_failed" : NULL);
	if (json_get(request, "receipt") != NULL &&
	    strstr(certificate, "reject") == NULL)
		buf_printf(member(r, "receipt"),
		    "{\"certificate\":\"%s\",\"claims\":[\"t\"]}", certificate);
	obey(r, certificate, "-- judge:");
}

static void
compose(struct reply *r, bool judge)
{
	static struct buf text;

	r->count = 0;
	r->manner[0] = '\0';
	json_put_raw(member(r, "nonce"), json_get(request, "nonce"));
	buf_reset(&text);
	json_string(json_get(request, "cmd"), &text);
	json_string(json_get(request, "certificate"), &text);
	if (json_true(json_get(request, "prepare")))
		prepare(r, &text, judge);
	else if (judge)
		give_verdict(r, buf_str(&text));
	else
		prove(r, buf_str(&text));
}

static void
send_text(const char *text, size_t len)
{
	if (write_all(TALK_FD, text, len) == -1)
		_exit(1);
}

static bool
in_manner(const struct reply *r, const char *manner)
{
	return strcmp(r->manner, manner) == 0;
}

static void
deliver(const struct reply *r, struct buf *out)
{
	const struct member *m;
	int copies = in_manner(r, "double") ? 2 : 1;

	buf_reset(out);
	while (copies-- > 0) {
		buf_putc(out, in_manner(r, "garbage") ? '?' : '{');
		for (m = r->members; m < r->members + r->count; m++)
			if (m->value.len > 0) {
				json_put_key(out, m->key);
				buf_add(out, m->value.data, m->value.len);
			}
		buf_puts(out, "}\n\n");
	}
	if (in_manner(r, "half")) {
		send_text(out->data, out->len / 2);
		_exit(0);
	}
	send_text(out->data, out->len);
	if (in_manner(r, "linger")) {
		nap(50);
		send_text("?", 1);
		nap(FOR_EVER);
	}
}

void
converse(const struct engine *e, bool judge)
{
	static const char greeting[] = "{\"ready\":true}\n\n";
	static struct lines in = { .max = 1024 * MIB };
	static struct json_doc doc;
	static struct reply reply;
	static struct buf out;
	const char *line;
	size_t len;

	engine = e;
	if (strstr(e->imports, "Script.Heavy") != NULL) {
		start_threads(3, idle);
		eat(96);
		spin(50);
	}
	send_text(greeting, sizeof(greeting) - 1);
	while (lines_read(&in, TALK_FD, &line, &len) == LINE_READY) {
		if (len == 0)
			continue;
		if (in_manner(&reply, "leave"))
			return;
		if (in_manner(&reply, "late")) {
			send_text(out.data, out.len);
			nap(FOR_EVER);
		}
		if ((request = json_parse(&doc, line, len, 0)) == NULL)
			errx(1, "bad request: %s", doc.error);
		act(next_word, "", FOR_EVER);
		requests++;
		compose(&reply, judge);
		deliver(&reply, &out);
	}
}
