// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <linux/zalloc.h>

#include "c2c/advice/finding.h"

struct paragraph *c2c_finding__remedy(struct c2c_finding *finding, const char *kind)
{
	struct c2c_remedy *remedy;

	if (finding->nr_remedies < C2C_MAX_REMEDIES)
		finding->remedies[finding->nr_remedies++].kind = kind;

	remedy = &finding->remedies[finding->nr_remedies - 1];
	if (remedy->text.text.len)
		paragraph__addf(&remedy->text, " ");
	return &remedy->text;
}

int c2c_finding__complete(struct c2c_finding *finding)
{
	int err = 0;

	for (size_t i = 0; i < finding->nr_remedies; i++) {
		const struct paragraph *text = &finding->remedies[i].text;

		err = err ?: text->err;
		paragraph__addf(&finding->advice, "%s%s", i ? " " : "",
				c2c_finding__text(text) ?: "");
	}
	if (finding->cause.text.len)
		finding->cause.text.buf[0] = toupper(finding->cause.text.buf[0]);
	return err ?: finding->cause.err ?: finding->advice.err ?: finding->gain.err;
}

void c2c_finding__exit(struct c2c_finding *finding)
{
	while (finding->nr_fields)
		zfree(&finding->fields[--finding->nr_fields]);
	while (finding->nr_remedies)
		paragraph__exit(&finding->remedies[--finding->nr_remedies].text);
	paragraph__exit(&finding->cause);
	paragraph__exit(&finding->advice);
	paragraph__exit(&finding->unmended);
	paragraph__exit(&finding->gain);
}

const char *c2c_order_check(enum data_language language)
{
	static const char * const checks[] = {
		[DATA_C] =
			"First check initialisers that name no members, casts, and files that store it.",
		[DATA_CXX] =
			"Members are initialised in their order, so first check that none needs a later one. Check initialisers that name no members, and files that store it.",
		[DATA_RUST] =
			"That takes #[repr(C)]. Fields are dropped in their order, so check that first.",
		[DATA_GO] =
			"First check literals that name no fields, and encodings that keep their order.",
		[DATA_FORTRAN] =
			"First check constructors that name no components, and files that store it.",
	};

	return checks[language];
}
