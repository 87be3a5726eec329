/*
 * A scripted exporter.  A proof's export is one line, which holds its prefix
 * and its "-- judge:" comment.  The words are explained in main.c.
 */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/io.h"
#include "base/list.h"
#include "scripted.h"

#define BULK 400000

static int
decline(void)
{
	return puts("{\"message\":\"scripted failure\"}\n") == EOF;
}

int
export_scripted(void)
{
	struct lines in = { .max = 1024 * MIB };
	const struct json *receipt, *receipts, *request;
	const char *line, *prefix, *words;
	struct list assumed = { 0 };
	long long bulk, exported = 0, room;
	size_t len;

	if (lines_read(&in, STDIN_FILENO, &line, &len) != LINE_READY)
		return EXIT_MACHINE;
	request = parse_for_good(line, len);
	if (strstr(string_of(json_get(request, "cmd")), "Script.NoExport"))
		return decline();
	room = json_number(json_get(request, "size"), 0, INT64_MAX, 0);
	receipts = json_get(request, "export");
	JSON_FOREACH(receipt, receipts) {
		prefix = string_of(json_get(receipt, "prefix"));
		words = string_of(json_get(receipt, "certificate"));
		if (strstr(words, "unexportable") != NULL)
			return decline();
		bulk = strstr(words, "bulky") != NULL ? BULK : 0;
		if ((room -= bulk) < 0 && exported > 0)
			break;
		if (strstr(words, "assumes") != NULL)
			list_add(&assumed, format("\"%s.given\"", prefix));
		printf("%s %s%*s\n", prefix, words, (int)bulk, "");
		exported++;
	}
	printf("{\"assumed\":[%s],\"exported\":%lld}\n\n",
	    list_join(&assumed, ","), exported);
	return 0;
}
