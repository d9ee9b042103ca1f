MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .data : { *(.data*) *(.bss*) } > ram
  stack_top = ORIGIN(ram) + LENGTH(ram);
}
ASSERT(SIZEOF(.data) == 0, "reset() must now initialise variables")
ENTRY(reset)
