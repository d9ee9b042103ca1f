/* The memory that QEMU's microbit and mps2-an386 both have. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 256K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .bss : { *(.bss*) } > ram
  stack_top = ORIGIN(ram) + LENGTH(ram);
}
ENTRY(reset)
