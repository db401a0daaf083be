/* The files that a source includes. NVRTC has no -M; its time trace lists them, but NVRTC 13.0
 * fails or crashes when a process asks for a second trace. So the directives are followed here. */
#ifndef NDI_INCLUDES_H
#define NDI_INCLUDES_H

#include "core/text.h"

/* Lists every file under `directories` that `text` may include, whatever #if says. If a macro names
 * one, the list cannot be complete and is marked as failed. Returns whether any starts with a
 * byte-order mark, which NVRTC rejects. */
bool ndi_find_includes(const char *text, const ndi_strings *directories, ndi_strings *includes);

/* Copies the files, without their marks, to the same paths under `mirror`. */
nd_status ndi_mirror_includes(const ndi_strings *includes, const char *mirror);

/* Takes every `mirror` out of the paths in a text. */
void ndi_unmirror(char *text, const char *mirror);

#endif
