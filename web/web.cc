#include "web/web.h"

#include "web/assets/text.h"
#include "web/guard.h"
#include "web/http/server.h"
#include "web/metrics.h"
#include "web/pages/pages.h"
#include "web/webhdfs/webhdfs.h"

namespace dassie::web {
namespace {

using namespace std::chrono_literals;

/// Nothing but a page may load or run anything, whatever a browser takes it for.
std::map<std::string, std::string> protective_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"},
          {"X-Content-Type-Options", "nosniff"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Cache-Control", "no-store"}};
}

void route(Visit& visit) {
  Exchange& exchange = visit.exchange;
  const std::string& path = visit.url.path;
  if (const auto file = path_below(webhdfs::kPrefix, visit.url)) {
    webhdfs::serve(visit, *file);
  } else if (exchange.method() != "GET" && exchange.method() != "HEAD") {
    exchange.answer_with({Status::kMethodNotAllowed, kPlainText, {{"Allow", "GET, HEAD"}}},
                         fmt::format("only what is below {}/ can be changed\n", webhdfs::kPrefix));
  } else if (path == "/metrics") {
    serve_metrics(visit);
  } else if (path == "/health") {
    serve_health(visit);
  } else if (path == "/dassie.css") {
    exchange.answer_with({.content_type = "text/css"}, assets::kStyle);
  } else if (path == "/dassie.js") {
    exchange.answer_with({.content_type = "text/javascript"}, assets::kScript);
  } else if (path == "/dassie.svg") {
    exchange.answer_with({.content_type = "image/svg+xml"}, assets::kIcon);
  } else {
    pages::serve(visit);
  }
}

void handle(const Settings& settings, Exchange& exchange) {
  try {
    check_site(exchange, settings.host_names);
    Visit visit(settings, exchange, Url::parse(exchange.target()));
    route(visit);
  } catch (const std::exception& error) {
    if (exchange.has_sent_head()) throw;
    if (exchange.target().starts_with(webhdfs::kPrefix)) {
      webhdfs::refuse(exchange, error);
    } else {
      exchange.answer_with({webhdfs::status_of(error)}, fmt::format("{}\n", error.what()));
    }
  }
}

}  // namespace

void start(const Config& config, const net::Endpoint& namenode, const net::Endpoint& own_address,
           net::Listener listener) {
  HttpOptions options{
      .most_connections =
          static_cast<size_t>(config.get_integer("dassie.web.max-connections", 512, 1, 65536)),
      .request_timeout = config.get_duration("dassie.web.request-timeout", 30s, 1s),
      .stall_timeout = config.get_duration("dassie.web.stall-timeout", 600s, 1s),
      .headers = protective_headers(),
      .advice_for_rpc = fmt::format("port {} is for http:// and webhdfs://; hdfs:// needs port {}",
                                    listener.port(), namenode.port)};
  serve_http(std::move(listener), std::move(options),
             [settings = Settings(config, namenode, own_address)](Exchange& exchange) {
               handle(settings, exchange);
             });
}

}  // namespace dassie::web
