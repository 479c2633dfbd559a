/* The hook never unwinds the stack, so it needs no tables for that. */
SECTIONS { /DISCARD/ : { *(.eh_frame) *(.gcc_except_table*) } } INSERT AFTER .text;
