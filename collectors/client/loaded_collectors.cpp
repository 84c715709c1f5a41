// The entry points of collectors that load the library by hand, and so cannot name C++ functions.
#include "collectors/client/collector_api.h"
#include "collectors/client/thread_writer.h"

#include <algorithm>

using reckon::client::ThreadWriter;
using reckon::wire::Collector;
using reckon::wire::collectorNames;

int reckon_collector_id(const char* name) {
    const auto* found = std::ranges::find(collectorNames, std::string_view(name));
    return found == collectorNames.end() ? 0 : static_cast<int>(found - collectorNames.begin());
}

reckon_launch reckon_collector_begin(int collector, const char* name, reckon_kind kind) {
    reckon::client::beginSpan({.collector = static_cast<Collector>(collector), .name = name, .kind = kind}, 0);
    return reckon_launch_here();
}

reckon_track* reckon_collector_track(int collector, const reckon_device* device, const char* name) {
    return reckon::client::createTrack(static_cast<Collector>(collector), device, name);
}

void reckon_collector_unread(int collector, uint64_t session, int change) {
    reckon::client::countUnread(static_cast<Collector>(collector), session, change);
}

void reckon_collector_inside(bool inside) {
    reckon::client::insideCollector() = inside;
}

void reckon_collector_message(const char* topic, int64_t number, const char* text) {
    if (ThreadWriter* writer = ThreadWriter::active()) {
        writer->write(reckon::wire::RecordType::Message, ThreadWriter::Weight::Detail, {},
                      {static_cast<reckon::wire::Word>(number)}, writer->text().field(topic).field(text).view());
    }
}
