/* SPDX-License-Identifier: GPL-2.0 */
/* A harmless edit, for -include: it moves a program's code and data. */
long unrelated_data[53] = { 1 };

long unrelated_code(long n)
{
	for (int i = 0; i < 53; i++)
		n = n * 31 + unrelated_data[i];
	return n;
}
