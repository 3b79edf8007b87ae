// What monitoring systems read.
#pragma once

#include "web/visit.h"

namespace dassie::web {

/// In Prometheus's text format.
void serve_metrics(const Visit& visit);
/// Answers 503 if there is a serious problem.
void serve_health(const Visit& visit);

}  // namespace dassie::web
