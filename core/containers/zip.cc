#include "containers/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/cached_source.h"
#include "containers/unpack.h"

namespace tracemill {
namespace {

constexpr Problem kEncrypted{"zip.encrypted", Severity::kWarning,
                             "members of the archive are encrypted, and were left out",
                             "Unpack the archive, and give its files instead."};
constexpr Problem kUnknownMethod{
    "zip.unknown-method", Severity::kWarning,
    "members of the archive are compressed by a method other than deflate, and were left out",
    "Unpack the archive, and give its files instead."};
constexpr Problem kDamagedMember{"zip.damaged", Severity::kWarning,
                                 "members of the archive are damaged, and were left out",
                                 "Copy or download the archive again."};

// A Source as the file that minizip expects.
struct Stream {
  Source& source;
  uint64_t position = 0;

  static Stream& Of(void* stream) { return *static_cast<Stream*>(stream); }

  zlib_filefunc64_def Functions() {
    return {.zopen64_file = [](void* opaque, const void*, int) { return opaque; },
            .zread_file = [](void*, void* stream, void* into, uLong size) -> uLong {
              const size_t got = Of(stream).source.ReadAt(FileOffset{Of(stream).position},
                                                          {static_cast<std::byte*>(into), size});
              Of(stream).position += got;
              return got;
            },
            .zwrite_file = nullptr,
            .ztell64_file = [](void*, void* stream) -> ZPOS64_T { return Of(stream).position; },
            // NOLINTNEXTLINE(google-runtime-int): minizip's signature.
            .zseek64_file = [](void*, void* stream, ZPOS64_T offset, int origin) -> long {
              Stream& self = Of(stream);
              if (origin == ZLIB_FILEFUNC_SEEK_SET) self.position = 0;
              if (origin == ZLIB_FILEFUNC_SEEK_END) self.position = self.source.size();
              self.position += offset;
              return 0;
            },
            .zclose_file = [](void*, void*) { return 0; },
            .zerror_file = [](void*, void*) { return 0; },
            .opaque = this};
  }
};

// Folders, and the resource forks that the Finder adds to what it compresses.
bool IsNoFile(std::string_view name) {
  return name.ends_with('/') || name.starts_with("__MACOSX/");
}

// Where the current member's data starts. Only its own header tells.
std::optional<FileOffset> FindData(unzFile zip) {
  if (unzOpenCurrentFile2(zip, nullptr, nullptr, /*raw=*/1) != UNZ_OK) return std::nullopt;
  const FileOffset offset{unzGetCurrentFileZStreamPos64(zip)};
  unzCloseCurrentFile(zip);
  return offset;
}

class Lister {
 public:
  Lister(unzFile zip, std::shared_ptr<Source> archive, Diagnostics& diagnostics)
      : zip_(zip), archive_(std::move(archive)), diagnostics_(diagnostics) {}

  Result<std::vector<ZipMember>> List(uint64_t count) {
    uint64_t index = 0;
    for (; index < count; ++index) {
      if ((index == 0 ? unzGoToFirstFile(zip_) : unzGoToNextFile(zip_)) != UNZ_OK) break;
      AddCurrent();
      // Members that share their data could unpack to the square of the archive's size.
      if (packed_total_ > archive_->size()) {
        return Fail("the members of the zip archive overlap",
                    "The archive is damaged. Copy or download it again.");
      }
    }
    if (index < count) diagnostics_.Add(kDamagedMember, {.count = count - index});
    return std::move(members_);
  }

 private:
  void AddCurrent() {
    unz_file_info64 info{};
    if (unzGetCurrentFileInfo64(zip_, &info, name_.data(), name_.size(), nullptr, 0, nullptr, 0) !=
        UNZ_OK) {
      diagnostics_.Add(kDamagedMember);
      return;
    }
    std::string name = name_.substr(0, info.size_filename);
    std::ranges::replace(name, '\\', '/');  // As PowerShell 5 writes them.
    if (IsNoFile(name)) return;
    const bool is_deflated = info.compression_method == Z_DEFLATED;
    if ((info.flag & 1) != 0) {
      diagnostics_.Add(kEncrypted);
    } else if (!is_deflated && info.compression_method != 0) {
      diagnostics_.Add(kUnknownMethod);
    } else if (const auto offset = FindData(zip_)) {
      auto data = std::make_shared<SliceSource>(archive_, *offset, info.compressed_size);
      packed_total_ += data->size();
      members_.push_back({.file = {.name = std::move(name),
                                   .source = std::move(data),
                                   .is_raw_deflate = is_deflated,
                                   .crc = static_cast<uint32_t>(info.crc)},
                          .data_offset = *offset,
                          .unpacked_size = info.uncompressed_size});
    } else {
      diagnostics_.Add(kDamagedMember);
    }
  }

  unzFile zip_;
  std::shared_ptr<Source> archive_;
  Diagnostics& diagnostics_;
  std::string name_ = std::string(size_t{64} << 10, '\0');  // Its size is a 16-bit field.
  std::vector<ZipMember> members_;
  uint64_t packed_total_ = 0;
};

}  // namespace

bool IsZip(Bytes head) {
  return AsText(head).starts_with("PK\3\4") || AsText(head).starts_with("PK\5\6");
}

Result<std::vector<ZipMember>> ListZip(const PackedFile& packed,
                                       const std::shared_ptr<Source>& content,
                                       Diagnostics& diagnostics) {
  // The members keep the cache: most are small, and their heads are read one after another.
  const auto cached = std::make_shared<CachedSource>(content, size_t{64} << 10, 4);
  Stream stream{*cached};
  zlib_filefunc64_def functions = stream.Functions();
  const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen2_64("", &functions), unzClose);
  unz_global_info64 info{};
  if (!zip || unzGetGlobalInfo64(zip.get(), &info) != UNZ_OK) {
    return Fail("the zip archive has no directory at its end",
                "It was cut short, or is one part of several. Copy or download it again.");
  }
  if (info.number_entry > kMaxZipMembers) {
    return Fail(
        absl::StrCat("the zip archive has more than the limit of ", kMaxZipMembers, " members"),
        "Unpack it, and give only the files that are needed.");
  }
  auto members = TM_TRY(Lister(zip.get(), cached, diagnostics).List(info.number_entry));
  // With a limit of its own for each member, archives within archives would multiply the ratio.
  const double ratio =
      static_cast<double>(MaxUnpackedSize(packed)) / static_cast<double>(content->size());
  for (ZipMember& member : members) {
    member.file.share =
        static_cast<uint64_t>(ratio * static_cast<double>(member.file.source->size()));
  }
  return members;
}

}  // namespace tracemill
