// The calls of worker/core.ts. Each returns {error} in place of its result when it fails.
#include <emscripten/bind.h>

#include <memory>
#include <new>
#include <string>
#include <vector>

#include "convert/option_table.h"
#include "convert/session.h"
#include "descriptions.h"
#include "host.h"
#include "job_binding.h"
#include "js_value.h"

namespace tracemill {
namespace {

using emscripten::val;

struct SessionBinding {
  explicit SessionBinding(val host_storage) : storage(std::move(host_storage)), session(&storage) {}

  HostStorage storage;
  Session session;
};

template <typename Call>
val Answer(Call call) {
  try {
    const Result<val> result = call();
    return result ? *result : JsError(result.error());
  } catch (const std::bad_alloc&) {
    return JsObject().Set("outOfMemory", true).Build();
  }
}

PackedFile FileOf(const val& file) {
  return {file["name"].as<std::string>(), std::make_shared<HostSource>(file)};
}

val AddFile(SessionBinding& self, const val& file, const std::string& role_name) {
  const FileRole role = role_name == "recording" ? FileRole::kRecording
                        : role_name == "symbols" ? FileRole::kSymbols
                                                 : FileRole::kAny;
  return Answer([&] { return self.session.Add(FileOf(file), role).transform(DescribeContents); });
}

val SetWords(JobBinding& self, const std::string& name, const val& values) {
  return Answer([&] {
    return SetOption(self.options, name, emscripten::vecFromJSArray<std::string>(values))
        .transform(val::object);
  });
}

val SetFile(JobBinding& self, SessionBinding& owner, const std::string& name, const val& file) {
  return Answer([&] {
    return owner.session.ReadText(FileOf(file))
        .and_then(
            [&](const std::string& text) { return SetOption(self.options, name, {&text, 1}); })
        .transform(val::object);
  });
}

val Start(JobBinding& self, SessionBinding& owner, const val& recordings,
          const std::string& format) {
  return Answer([&]() -> Result<val> {
    self.job = TM_TRY(Job::Create(owner.session, emscripten::vecFromJSArray<uint32_t>(recordings),
                                  format, std::move(self.options), self.output));
    return val::object();
  });
}

val Step(JobBinding& self) {
  return Answer([&]() -> Result<val> {
    const Work work = TM_TRY(self.job->Step());
    const Progress progress = self.job->progress();
    return JsObject()
        .Set("done", work == Work::kDone)
        .Set("bytesRead", progress.bytes_read)
        .Set("bytesTotal", progress.bytes_total)
        .Build();
  });
}

val Report(JobBinding& self) {
  return Answer([&]() -> Result<val> { return DescribeJob(*self.job); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(session) {
  emscripten::function("catalog", &DescribeCatalog);
  emscripten::class_<SessionBinding>("Session").constructor<val>().function("addFile", &AddFile);
  emscripten::class_<JobBinding>("Job")
      .constructor<val>()
      .function("setWords", &SetWords)
      .function("setFile", &SetFile)
      .function("start", &Start)
      .function("step", &Step)
      .function("report", &Report);
}

}  // namespace tracemill
