/** Code that draws a compiler warning, which must fail the build. */
final class Warning {
    java.util.List raw;
}
