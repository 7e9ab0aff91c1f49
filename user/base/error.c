// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/error.h"

#include <string.h>

static void replace_message(struct error *error, char *message)
{
	free(error->message);
	error->message = message;
}

struct error *error_make(int code, char *message)
{
	struct error *error = NEW(struct error);

	error->code = code;
	error->message = message;
	if (code)
		replace_message(error, format("%s: %s", message, strerror(code)));
	return error;
}

struct error *error_join(char *prefix, struct error *error, char *remedy)
{
	if (error && prefix)
		replace_message(error, format("%s: %s", prefix, error->message));
	if (error && remedy)
		replace_message(error, format("%s; %s", error->message, remedy));
	free(prefix);
	free(remedy);
	return error;
}

void error_destroy(struct error *error)
{
	if (error)
		free(error->message);
	free(error);
}

struct error *error_first(struct error *earlier, struct error *later)
{
	if (!earlier)
		return later;
	error_destroy(later);
	return earlier;
}
