#include <bsd/stdlib.h>
#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/options.h"

#define HELP_COLUMN 26

/* getopt's values for options that have no letter. */
enum {
	LONG_VERSION = 256,
	LONG_FIRST
};

static const struct cli_option *
find(const struct cli *c, const char *name)
{
	size_t i;

	for (i = 0; i < c->count; i++)
		if (strcmp(c->options[i].name, name) == 0)
			return &c->options[i];
	return NULL;
}

void
cli_add(struct cli *c, const struct cli_option *table, size_t count,
    struct list *passed)
{
	struct cli_option *o;

	for (; count > 0; table++, count--) {
		if (find(c, table->name) != NULL)
			continue;
		if (c->count == CLI_OPTIONS_MAX)
			abort();
		*(o = &c->options[c->count++]) = *table;
		o->initial = o->number != NULL ? *o->number : 0;
		o->passed = passed;
	}
}

static const char *
set_number(const struct cli_option *o, const char *value)
{
	const char *error = NULL;

	if (o->or_auto && strcmp(value, "auto") == 0)
		*o->number = 0;
	else
		*o->number = strtonum(value, o->min, o->max, &error);
	if (error == NULL)
		return NULL;
	return format("must be a whole number from %lld to %lld%s", o->min,
	    o->max, o->or_auto ? ", or auto" : "");
}

static const char *
set_choice(const struct cli_option *o, const char *value)
{
	const char *const *choice, *error = "must be";

	for (choice = o->choices; *choice != NULL; choice++)
		if (strcmp(value, *choice) == 0) {
			*o->text = *choice;
			return NULL;
		}
	for (choice = o->choices; choice[1] != NULL; choice++)
		error = format(
		    "%s %s%s", error, *choice, choice[2] != NULL ? "," : "");
	return format("%s or %s", error, *choice);
}

/* NULL, or what is wrong with the value. */
static const char *
set(const struct cli_option *o, const char *value)
{
	const char *error;

	if (o->check != NULL && (error = o->check(o->arg, value)) != NULL)
		return error;
	if (o->number != NULL)
		return set_number(o, value);
	if (o->choices != NULL)
		return set_choice(o, value);
	if (o->once && *o->text != NULL)
		return "may be given only once";
	if (o->flag != NULL)
		*o->flag = true;
	else if (o->text != NULL)
		*o->text = value;
	else if (o->list != NULL)
		list_add(o->list, value);
	return NULL;
}

const char *
cli_set_key(void *cli, const char *key, const char *value)
{
	const struct cli_option *o = find(cli, key);

	if (o == NULL || !o->key)
		return format("no such key; see %s(1)", getprogname());
	if (o->flag == NULL)
		return set(o, value);
	*o->flag = *value == '\0' || strcmp(value, "yes") == 0;
	return *o->flag || strcmp(value, "no") == 0 ? NULL :
						      "must be yes or no";
}

static void
print_option(const struct cli_option *o)
{
	const char *p;
	int width;

	width = o->letter != 0 ? printf("  -%c,", o->letter) : printf("     ");
	width += printf(" --%s", o->name);
	if (o->value != NULL)
		width += printf(" %s", o->value);
	if (width + 2 > HELP_COLUMN)
		width = printf("\n") - 1;
	printf("%*s", HELP_COLUMN - width, "");
	for (p = o->help; *p != '\0'; p++)
		printf("%c%*s", *p, *p == '\n' ? HELP_COLUMN : 0, "");
	if (o->or_auto && o->initial == 0)
		printf(" (auto)");
	else if (o->number != NULL && o->initial >= o->min)
		printf(" (%lld)", o->initial);
	printf("\n");
}

static void
print_help(const struct cli *c)
{
	size_t i;

	printf("%s\n", c->usage);
	for (i = 0; i < c->count; i++)
		if (c->options[i].passed == NULL)
			print_option(&c->options[i]);
	print_option(
	    &(struct cli_option){ "help", 'h', .help = "print this help" });
	print_option(&(struct cli_option){
	    "version", c->version_letter, .help = "print the version" });
	if (c->notes != NULL)
		printf("\n%s", c->notes);
}

static const char *
spell(const struct cli_option *o, const char *value)
{
	return o->value != NULL ? format("--%s=%s", o->name, value) :
				  format("--%s", o->name);
}

/* Fill in getopt's table, and return its string of letters. */
static const char *
describe(const struct cli *c, struct option *longs)
{
	const char *letters = c->options_first ? "+" : "";
	size_t i;

	for (i = 0; i < c->count; i++)
		longs[i] = (struct option){ c->options[i].name,
			c->options[i].value != NULL, NULL,
			c->options[i].letter != 0 ? c->options[i].letter :
						    LONG_FIRST + (int)i };
	longs[i++] = (struct option){ .name = "help", .val = 'h' };
	longs[i++] = (struct option){ .name = "version",
		.val =
		    c->version_letter != 0 ? c->version_letter : LONG_VERSION };
	while (i-- > 0)
		if (longs[i].val < LONG_VERSION)
			letters = format("%s%c%s", letters, longs[i].val,
			    longs[i].has_arg ? ":" : "");
	return letters;
}

static void
take(const struct cli_option *o, const char *value)
{
	const char *error;

	if ((error = set(o, value)) != NULL)
		errx(EXIT_USAGE, "--%s '%s': %s", o->name, value, error);
	if (o->passed != NULL)
		list_add(o->passed, spell(o, value));
}

char **
cli_parse(const struct cli *c, int argc, char *argv[])
{
	struct option longs[CLI_OPTIONS_MAX + 3] = { 0 };
	const char *letters = describe(c, longs);
	bool help = false, version = false;
	size_t i;
	int got;

	optind = 0;
	while ((got = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		if (got == '?')
			errx(EXIT_USAGE, "%.*s; see %s --help",
			    (int)strcspn(c->usage, "\n"), c->usage,
			    getprogname());
		for (i = 0; longs[i].val != got; i++)
			continue;
		if (i < c->count)
			take(&c->options[i], optarg != NULL ? optarg : "");
		help |= i == c->count;
		version |= i > c->count;
	}
	if (!help && !version)
		return argv + optind;
	if (help)
		print_help(c);
	else
		printf("%s %s\n", c->program, VERSION);
	if (fflush(stdout) == EOF)
		err(EXIT_MACHINE, "standard output");
	exit(0);
}

void
cli_spell(const struct cli *c, struct list *argv)
{
	const struct cli_option *o;
	size_t i;

	for (o = c->options; o < c->options + c->count; o++) {
		if (o->flag != NULL && *o->flag)
			list_add(argv, spell(o, ""));
		if (o->text != NULL && *o->text != NULL)
			list_add(argv, spell(o, *o->text));
		if (o->number != NULL && o->or_auto && *o->number == 0)
			list_add(argv, spell(o, "auto"));
		else if (o->number != NULL)
			list_add(argv, spell(o, format("%lld", *o->number)));
		for (i = 0; o->list != NULL && i < o->list->count; i++)
			list_add(argv, spell(o, o->list->v[i]));
	}
}
