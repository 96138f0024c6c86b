// Compares the paths in a recording with the names of the files that the user gave.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace tracemill {

// What a file is called, whichever copy it is: "lib/libx.so.debug.gz" gives "libx.so",
// "[kernel.kallsyms]_text" gives "vmlinux", and both "[snd_hda]" and "snd-hda.ko" give
// "snd_hda.ko".
std::string NameKey(std::string_view path);

// How many folders above the file are the same in both paths.
size_t SharedFolders(std::string_view a, std::string_view b);

// Keeps the files whose names end most like `path`.
template <typename File, typename NameOf>
void KeepNearest(std::vector<File>& files, std::string_view path, NameOf name_of) {
  size_t most = 0;
  for (const File& file : files) most = std::max(most, SharedFolders(name_of(file), path));
  std::erase_if(files, [&](const File& file) { return SharedFolders(name_of(file), path) < most; });
}

}  // namespace tracemill
