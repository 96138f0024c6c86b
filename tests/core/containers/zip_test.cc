#include "containers/zip.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "containers/unpack.h"
#include "containers/zip_output.h"
#include "tests/core/containers/packing.h"

namespace tracemill {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Zip : public testing::Test {
 protected:
  Result<std::vector<ZipMember>> List(std::string_view archive) {
    const PackedFile file = PackedFileOf(archive);
    return ListZip(file, file.source, diagnostics);
  }

  std::string Content(const ZipMember& member) {
    const auto content = Unpack(member.file, scratch, diagnostics).value();
    return std::string(AsText(content->ReadBytes({}, content->size())));
  }

  Scratch scratch;
  Diagnostics diagnostics;
};

std::string ZipOf(const std::vector<std::pair<std::string, std::string>>& parts) {
  StringSink archive;
  const auto zip = ZipOutput::Create(archive);
  for (const auto& [name, content] : parts) {
    zip->BeginPart(name);
    zip->Write(AsBytes(content));
  }
  zip->Finish();
  return archive.text();
}

TEST_F(Zip, ListsTheFilesOfPlainAnd64BitArchives) {
  for (const char* name : {"members.zip", "members-64.zip"}) {
    diagnostics = {};
    const std::string archive = ContainerFixture(name);
    EXPECT_TRUE(IsZip(AsBytes(archive)));
    const auto members = List(archive).value();
    ASSERT_EQ(members.size(), 2);
    EXPECT_EQ(members[0].file.name, "folder/stored.txt");
    EXPECT_EQ(Content(members[0]), NumberedLines(300).substr(0, 100));
    EXPECT_EQ(Raw(members[0].data_offset), archive.find("line 0"));
    EXPECT_EQ(members[1].file.name, "folder/app.trace");
    EXPECT_EQ(Content(members[1]), ContainerFixture("../art/v3-streaming.trace"));
    EXPECT_EQ(members[1].unpacked_size, Content(members[1]).size());
    EXPECT_EQ(diagnostics.Count("zip.unknown-method"), 1);
    EXPECT_EQ(diagnostics.entries().size(), 1);
  }
}

TEST_F(Zip, ReadsWhatZipOutputWrites) {
  const auto members = List(ZipOf({{"é.txt", NumberedLines(9'000)}, {"empty", ""}})).value();
  ASSERT_EQ(members.size(), 2);
  EXPECT_EQ(members[0].file.name, "é.txt");
  EXPECT_TRUE(Content(members[0]) == NumberedLines(9'000));
  EXPECT_EQ(Content(members[1]), "");
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(Zip, AnArchiveWithNoMembersIsEmpty) { EXPECT_THAT(List(ZipOf({})).value(), IsEmpty()); }

TEST_F(Zip, CountsEncryptedAndDamagedMembers) {
  std::string archive = ZipOf({{"a", "1"}, {"b", "2"}, {"c", "3"}});
  archive[archive.find("PK\1\2") + 8] |= 1;
  archive[archive.rfind("PK\3\4")] = 'Q';
  const auto members = List(archive).value();
  ASSERT_EQ(members.size(), 1);
  EXPECT_EQ(members[0].file.name, "b");
  EXPECT_EQ(diagnostics.Count("zip.encrypted"), 1);
  EXPECT_EQ(diagnostics.Count("zip.damaged"), 1);
}

TEST_F(Zip, ACutArchiveIsRefused) {
  const std::string archive = ContainerFixture("members.zip");
  EXPECT_THAT(List(archive.substr(0, archive.size() / 2)).error().message,
              HasSubstr("no directory"));
}

TEST_F(Zip, MembersThatShareTheirDataAreRefused) {
  std::string archive = ZipOf({{"a", NumberedLines(300)}, {"b", ""}});
  const size_t first = archive.find("PK\1\2");
  const size_t second = archive.rfind("PK\1\2");
  archive.replace(second, second - first, archive.substr(first, second - first));
  EXPECT_THAT(List(archive).error().message, HasSubstr("overlap"));
}

}  // namespace
}  // namespace tracemill
