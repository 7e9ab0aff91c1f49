/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What bidrec's JSON output adds to json-c. */
#pragma once

#include <json-c/json.h>

#include "base/error.h"

#define AUTO_JSON AUTO(json_cleanup)
void json_cleanup(struct json_object **object);

/* A string that is valid UTF-8 whatever bytes `text` holds (see text_escape), or null. */
struct json_object *json_text(const char *text);

/* A number, or null for NAN. */
struct json_object *json_real(double value);

void json_set_text(struct json_object *object, const char *key, const char *text);
void json_set_count(struct json_object *object, const char *key, uint64_t value);
void json_set_real(struct json_object *object, const char *key, double value);
void json_set_bool(struct json_object *object, const char *key, bool value);

/* These add an empty container and return it. */
struct json_object *json_set_object(struct json_object *object, const char *key);
struct json_object *json_set_array(struct json_object *object, const char *key);
struct json_object *json_append_object(struct json_object *array);

/* The text, which `object` owns: indented, or on one line. */
const char *json_render(struct json_object *object, bool indented);
