#include "tests/core/readers/art/example_app.h"

#include <algorithm>
#include <random>
#include <span>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace tracemill::art {
namespace {

// A line is a call, indented under its caller: the method, its own CPU time in microseconds, and
// then perhaps *REPEATS and ~MICROSECONDS_BLOCKED. "@" is the app's package.
constexpr std::string_view kMain = R"(
android.app.ActivityThread.main([Ljava/lang/String;)V 300
 android.os.Looper.loop()V 80
  android.app.ActivityThread.handleBindApplication(Landroid/app/ActivityThread$AppBindData;)V 5200
   android.app.LoadedApk.makeApplication()Landroid/app/Application; 900
    dalvik.system.BaseDexClassLoader.findClass(Ljava/lang/String;)Ljava/lang/Class; 60 *24
     dalvik.system.DexFile.defineClassNative()Ljava/lang/Class; 520 ~150
   @.LarderApp.onCreate()V 700
    @.di.AppGraph.create(Landroid/content/Context;)L@/di/AppGraph; 1400
     @.di.Provider.get()Ljava/lang/Object; 90 *30
      java.lang.reflect.Constructor.newInstance([Ljava/lang/Object;)Ljava/lang/Object; 330
     @.net.RecipeApi.<init>()V 1900
      javax.net.ssl.SSLContext.getDefault()Ljavax/net/ssl/SSLContext; 800
       java.security.cert.CertificateFactory.generateCertificate()Ljava/security/cert/Certificate; 610 *28
    @.settings.Settings.load()V 350
     android.app.SharedPreferencesImpl.awaitLoadedLocked()V 40
      java.lang.Object.wait()V 20 ~19000
    java.util.concurrent.ThreadPoolExecutor.execute(Ljava/lang/Runnable;)V 260 *4
  android.app.ActivityThread.performLaunchActivity()Landroid/app/Activity; 3100
   @.ui.HomeActivity.onCreate(Landroid/os/Bundle;)V 1200
    android.app.Activity.setContentView(I)V 1500
     android.view.LayoutInflater.inflate(ILandroid/view/ViewGroup;)Landroid/view/View; 900
      android.view.LayoutInflater.createViewFromTag(Ljava/lang/String;)Landroid/view/View; 110 *26
       android.widget.TextView.<init>(Landroid/content/Context;)V 540
        android.content.res.Resources$Theme.obtainStyledAttributes([I)Landroid/content/res/TypedArray; 170 *3
        android.content.res.Resources.getDrawable(I)Landroid/graphics/drawable/Drawable; 380
    @.ui.Fonts.load(Landroid/content/res/AssetManager;)V 200
     android.graphics.Typeface.createFromAsset(Ljava/lang/String;)Landroid/graphics/Typeface; 4300 *3 ~2100
    @.ui.HomeViewModel.<init>()V 1700
  android.os.MessageQueue.next()Landroid/os/Message; 50
   android.os.MessageQueue.nativePollOnce(JI)V 30 ~14000
  android.os.Handler.dispatchMessage(Landroid/os/Message;)V 40 *9
   android.view.Choreographer.doFrame(JI)V 160
    android.view.ViewRootImpl.performTraversals()V 420
     android.view.ViewRootImpl.performMeasure(II)V 70
      android.widget.FrameLayout.onMeasure(II)V 130
       android.widget.TextView.onMeasure(II)V 110 *8
        android.text.StaticLayout.generate()V 260
     android.view.ViewRootImpl.performLayout()V 90
      @.ui.RecipeList.onLayout(ZIIII)V 240
       @.ui.RecipeAdapter.bind(L@/data/Recipe;)V 140 *5
        @.ui.Quantities.format(D)Ljava/lang/String; 30 *4
         java.lang.String.format(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String; 70
          java.util.regex.Pattern.compile(Ljava/lang/String;)Ljava/util/regex/Pattern; 210
        android.widget.TextView.setText(Ljava/lang/CharSequence;)V 120 *2
     android.view.ViewRootImpl.performDraw()V 150
      android.view.View.updateDisplayListIfDirty()Landroid/graphics/RenderNode; 70 *9
       @.ui.RecipeCard.onDraw(Landroid/graphics/Canvas;)V 130
      android.graphics.HardwareRenderer.syncAndDrawFrame()I 180 ~2400
   android.os.MessageQueue.nativePollOnce(JI)V 30 ~3500
)";

constexpr std::string_view kDatabase = R"(
java.lang.Thread.run()V 60
 java.util.concurrent.ThreadPoolExecutor.runWorker()V 90
  @.data.RecipeStore.open()V 600
   android.database.sqlite.SQLiteOpenHelper.getWritableDatabase()Landroid/database/sqlite/SQLiteDatabase; 2300
    android.database.sqlite.SQLiteConnection.nativeOpen(Ljava/lang/String;)J 3400 ~12000
    @.data.Migrations.addPantryTable()V 300
     android.database.sqlite.SQLiteConnection.nativeExecute(JJ)V 1300 *6 ~2600
  @.data.RecipeStore.loadAll()Ljava/util/List; 500
   android.database.sqlite.SQLiteCursor.fillWindow(I)V 8200 ~4000
   @.data.Recipe.fromCursor(Landroid/database/Cursor;)L@/data/Recipe; 110 *60
    android.database.CursorWindow.getString(II)Ljava/lang/String; 45 *4
    @.data.Ingredient.parse(Ljava/lang/String;)L@/data/Ingredient; 90 *3
     java.lang.String.split(Ljava/lang/String;)[Ljava/lang/String; 120
  @.search.Index.build(Ljava/util/List;)V 900
   @.search.Index.add(L@/data/Recipe;)V 130 *60
    java.text.Normalizer.normalize(Ljava/lang/CharSequence;)Ljava/lang/String; 380
    java.util.HashMap.put(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object; 35 *5
)";

constexpr std::string_view kNetwork = R"(
java.lang.Thread.run()V 60
 java.util.concurrent.ThreadPoolExecutor.runWorker()V 90
  @.net.RecipeApi.fetchFeatured()Ljava/util/List; 700
   java.net.InetAddress.getAllByName(Ljava/lang/String;)[Ljava/net/InetAddress; 500 ~31000
   javax.net.ssl.SSLSocket.startHandshake()V 9000 ~64000
   java.io.BufferedInputStream.read([BII)I 350 *7 ~7000
   @.net.FeaturedParser.parse(Landroid/util/JsonReader;)Ljava/util/List; 400
    @.net.FeaturedParser.readRecipe(Landroid/util/JsonReader;)L@/data/Recipe; 150 *24
     android.util.JsonReader.nextName()Ljava/lang/String; 60 *6
     android.util.JsonReader.nextString()Ljava/lang/String; 110 *5
)";

constexpr std::string_view kImages = R"(
java.lang.Thread.run()V 60
 java.util.concurrent.ThreadPoolExecutor.runWorker()V 90
  @.images.PhotoLoader.load(Ljava/lang/String;)Landroid/graphics/Bitmap; 240 *10 ~2500
   @.images.DiskCache.read(Ljava/lang/String;)[B 180
    java.io.FileInputStream.read([BII)I 90 *4 ~450
   android.graphics.BitmapFactory.decodeByteArray([BII)Landroid/graphics/Bitmap; 6200
   @.images.RoundedCorners.apply(Landroid/graphics/Bitmap;)Landroid/graphics/Bitmap; 1900
)";

constexpr std::string_view kPreferences = R"(
java.lang.Thread.run()V 60
 android.app.SharedPreferencesImpl.loadFromDisk()V 500 ~6000
  com.android.internal.util.XmlUtils.readMapXml(Ljava/io/InputStream;)Ljava/util/HashMap; 700
   com.android.internal.util.XmlUtils.readThisValueXml()Ljava/lang/Object; 280 *40
)";

struct Call {
  size_t depth = 0;
  uint64_t method = 0;
  uint64_t cpu_us = 0;
  uint64_t blocked_us = 0;
  uint64_t repeats = 1;
};

uint64_t Number(std::string_view text) {
  uint64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

std::string Columns(std::string_view method) {
  const size_t parenthesis = method.find('(');
  const size_t dot = method.rfind('.', parenthesis);
  const std::string_view type = method.substr(0, dot);
  const std::string_view outer = type.substr(0, type.find('$'));
  return absl::StrReplaceAll(
      absl::StrCat(type, "\t", method.substr(dot + 1, parenthesis - dot - 1), "\t",
                   method.substr(parenthesis), "\t", outer.substr(outer.rfind('.') + 1),
                   type.starts_with('@') ? ".kt" : ".java"),
      {{"@.", "com.example.larder."}, {"@/", "com/example/larder/"}});
}

class Player {
 public:
  explicit Player(unsigned max_repeats) : max_repeats_(max_repeats) {}

  void AddThread(uint32_t id, const std::string& name, uint64_t start_us,
                 std::string_view outline) {
    trace_.threads[id] = name;
    now_ = {.thread = id, .wall_us = start_us};
    std::vector<Call> calls;
    for (const std::string_view line : absl::StrSplit(outline, '\n', absl::SkipEmpty())) {
      calls.push_back(Parse(line));
    }
    Play(calls);
  }

  MadeTrace Finish() {
    std::ranges::stable_sort(trace_.records, {}, &MadeRecord::wall_us);
    return trace_;
  }

 private:
  Call Parse(std::string_view line) {
    const std::vector<std::string_view> words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    const std::string columns = Columns(words[0]);
    Call call{.depth = line.find_first_not_of(' '),
              .method = ids_.try_emplace(columns, 4 * ids_.size()).first->second,
              .cpu_us = Number(words[1])};
    trace_.methods[call.method] = columns;
    for (const std::string_view word : std::span(words).subspan(2)) {
      (word.starts_with('*') ? call.repeats : call.blocked_us) = Number(word.substr(1));
    }
    return call;
  }

  void Play(std::span<const Call> calls) {
    while (!calls.empty()) {
      const Call& call = calls.front();
      size_t size = 1;
      while (size < calls.size() && calls[size].depth > call.depth) ++size;
      for (uint64_t turn = 0; turn < std::min(call.repeats, max_repeats_); ++turn) {
        Log(call, Action::kEnter);
        now_.wall_us += Vary(call.blocked_us);
        Work(call.cpu_us / 2);
        Play(calls.subspan(1, size - 1));
        Work(call.cpu_us / 2);
        Log(call, Action::kExit);
      }
      calls = calls.subspan(size);
    }
  }

  // Not a distribution of <random>: those differ between standard libraries.
  uint64_t Vary(uint64_t amount) { return amount * (60 + (random_() % 81)) / 100; }

  void Work(uint64_t microseconds) {
    const uint64_t spent = Vary(microseconds);
    now_.cpu_us += spent;
    now_.wall_us += spent;
  }

  void Log(const Call& call, Action action) {
    now_.method = call.method;
    now_.action = action;
    trace_.records.push_back(now_);
  }

  uint64_t max_repeats_;
  MadeTrace trace_{.settings = "data-file-overflow=false\nvm=art\npid=201\n",
                   .start_us = 5'400'000'000};
  std::map<std::string, uint64_t> ids_;
  MadeRecord now_{};
  std::mt19937 random_{1};
};

}  // namespace

MadeTrace ExampleAppTrace(unsigned max_repeats) {
  Player player(max_repeats);
  player.AddThread(201, "main", 0, kMain);
  player.AddThread(214, "SharedPreferencesImpl-load", 58'000, kPreferences);
  player.AddThread(216, "larder-database", 80'000, kDatabase);
  player.AddThread(217, "larder-network", 81'000, kNetwork);
  player.AddThread(221, "larder-images-1", 175'000, kImages);
  player.AddThread(222, "larder-images-2", 179'000, kImages);
  return player.Finish();
}

}  // namespace tracemill::art
