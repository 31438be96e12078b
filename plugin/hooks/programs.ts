// Where the programs are. `planpin install` writes full paths into the copy that it places.
export const SHIM = "planpin-hook";
export const PLANPIN = "planpin";
