// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/json.h"

#include <math.h>

#include "base/text.h"

void json_cleanup(struct json_object **object)
{
	json_object_put(*object);
}

struct json_object *json_text(const char *text)
{
	if (!text)
		return nullptr;

	AUTO_FREE char *safe = text_escape(text);

	return must(json_object_new_string(safe));
}

struct json_object *json_real(double value)
{
	AUTO_FREE char *digits = format("%.9g", value);

	return isnan(value) ? nullptr : must(json_object_new_double_s(value, digits));
}

static struct json_object *set(struct json_object *object, const char *key,
			       struct json_object *value)
{
	json_object_object_add(object, key, must(value));
	return value;
}

void json_set_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, json_text(text));
}

void json_set_count(struct json_object *object, const char *key, uint64_t value)
{
	set(object, key, json_object_new_uint64(value));
}

void json_set_real(struct json_object *object, const char *key, double value)
{
	json_object_object_add(object, key, json_real(value));
}

void json_set_bool(struct json_object *object, const char *key, bool value)
{
	set(object, key, json_object_new_boolean(value));
}

struct json_object *json_set_object(struct json_object *object, const char *key)
{
	return set(object, key, json_object_new_object());
}

struct json_object *json_set_array(struct json_object *object, const char *key)
{
	return set(object, key, json_object_new_array());
}

struct json_object *json_append_object(struct json_object *array)
{
	struct json_object *element = must(json_object_new_object());

	json_object_array_add(array, element);
	return element;
}

const char *json_render(struct json_object *object, bool indented)
{
	int layout = indented ? JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED : 0;

	return json_object_to_json_string_ext(object, layout | JSON_C_TO_STRING_NOSLASHESCAPE);
}
