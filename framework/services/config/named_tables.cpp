#include <convoy/named_tables.hpp>

#include "config/job_services.hpp"
#include "config/wiring.hpp"

namespace convoy {

namespace {
detail::Wiring& wiringOf(const Module& module) { return detail::servicesOf(module).wiring(); }
}  // namespace

NamedTables::Found NamedTables::lookUp(const std::string& label, const std::string& name) const {
  const detail::OutputSpec& product = wiringOf(owner_).findProduct(label, name);
  return {product.name, product.type.schema};
}

void NamedTables::connect(const std::string& label, const std::string& name) {
  wiringOf(owner_).connect(owner_, *this, label, wiringOf(owner_).findProduct(label, name));
}

NamedTables::Premises NamedTables::whereMade(const std::string& label) const {
  return wiringOf(owner_).whereMade(label);
}

void NamedTables::requireWhere(const Premises& premises, const std::string& what) const {
  wiringOf(owner_).requireInputsWhere(owner_, premises, what);
}

Module& NamedTables::addHelper(const detail::ModuleType& type, const std::string& label) const {
  return wiringOf(owner_).addHelper(type, label);
}

}  // namespace convoy
