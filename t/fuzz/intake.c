/*
 * A file's whole way through lexgate.  Every line that comes out is a plan
 * or a refusal in strict JSON, and the lines do not depend on where the
 * reads happened to fall.
 */

#include <sys/mman.h>
#include <sys/socket.h>

#include <sanitizer/lsan_interface.h>
#include <unistd.h>

#include "base/io.h"
#include "../../lexgate/input/intake.h"
#include "../../lexgate/plan/output.h"
#include "fuzz.h"

#define PIECES_MAX 64

/* A descriptor that gives one piece at each read. */
static int
feed(const uint8_t *data, size_t len, size_t piece)
{
	size_t at, n;
	int fds[2];

	assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, fds) == 0);
	for (at = 0; at < len; at += n) {
		n = len - at < piece ? len - at : piece;
		assert(write_all(fds[1], data + at, n) == 0);
	}
	close(fds[1]);
	return fds[0];
}

/* False if the file was not read to its end. */
static bool
run(const struct options *o, int fd, struct buf *lines)
{
	static struct intake in;
	struct source s = { .fd = fd };
	int out = memfd_create("lines", 0);

	assert(dup2(out, STDOUT_FILENO) != -1);
	in.job.options = o;
	intake_file(&in, "input", &s);
	output_flush();
	assert(read_file("/proc/self/fd/1", 16 * PLAN_MAX, lines) == 0);
	source_free(&s);
	close(fd);
	close(out);
	return s.error == NULL;
}

static void
check_line(const char *line, size_t len)
{
	struct json_doc doc = { 0 };
	const struct json *id, *root = json_parse(&doc, line, len, 0);
	struct verdict v;

	verdict_read(&v, root);
	id = json_get(root, "id");
	assert(json_is(id, JSON_STRING) || json_is(id, JSON_NUMBER));
	if (json_get(root, "plan") != NULL)
		assert(json_get(root, "verdict") == NULL &&
		    json_is(json_get(root, "code"), JSON_STRING));
	else
		assert(v.kind == VERDICT_REJECT || v.kind == VERDICT_ERROR);
	json_free(&doc);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	static struct options options = { .shards = 1 };
	struct buf split = { 0 }, whole = { 0 };
	const char *line, *newline;
	bool complete;

	__lsan_disable(); /* what a policy allocates is never freed */
	if (options.policy == NULL)
		options.policy = policy_load("relaxed");
	__lsan_enable();
	assert(options.policy != NULL);
	options.self_stated = len % 4 == 0;
	complete = run(&options, feed(data, len, len), &whole);
	if (run(&options, feed(data, len, len / PIECES_MAX + 1), &split) &&
	    complete)
		assert(same_bytes(&split, whole.data, whole.len));
	for (line = buf_str(&whole); *line != '\0'; line = newline + 1) {
		newline = strchr(line, '\n');
		assert(newline != NULL);
		check_line(line, (size_t)(newline - line));
	}
	buf_free(&split);
	buf_free(&whole);
	return 0;
}
