# SPDX-License-Identifier: GPL-2.0
"""The names of the dump's fields."""
DEFAULT = "pid tid ip addr event weight data_src symbol".split()
EVERY = ",".join(DEFAULT + """phys_addr data_page_size time cpu node comm period ins_lat sym dso
    data_sym data_dso data_name op size place level snoop tlb lock blocked
    srcline cacheline type alloc_site mem_node callchain""".split())
