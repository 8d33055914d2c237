<?xml version="1.0" encoding="UTF-8"?>
<ruleset name="companion" xmlns="http://pmd.sourceforge.net/ruleset/2.0.0">
  <description>PMD's standard rules.</description>
  <rule ref="rulesets/java/quickstart.xml">
    <!-- The main thread must see the server's state without waiting for a lock. -->
    <exclude name="AvoidUsingVolatile" />
    <!-- The only address is 127.0.0.1, which the protocol fixes. -->
    <exclude name="AvoidUsingHardCodedIP" />
  </rule>
  <rule ref="category/java/bestpractices.xml/UnitTestShouldIncludeAssert" />
</ruleset>
